import csv

import pytest
from support import SHARED, command

import pigeonhole

FEBRL = SHARED / "data/match/febrl"
RULES = FEBRL / "rules.json"


def people(spark, name):
    return spark.read.csv(str(FEBRL / name), header=True, ignoreLeadingWhiteSpace=True)


def expected_pairs():
    with (FEBRL / "expected-pairs.csv").open() as file:
        return sorted((reference, batch, float(score)) for reference, batch, score in list(csv.reader(file))[1:])


@pytest.fixture(scope="module")
def reference(spark, bucket):
    frame = people(spark, "dataset4a.csv").repartition(2)
    pigeonhole.write(frame, f"{bucket}/people", "overwrite", id="rec_id", rules=RULES)
    return f"{bucket}/people"


def test_febrl_gives_the_expected_pairs_from_the_version_that_was_pinned(spark, reference):
    pairs = pigeonhole.match(people(spark, "dataset4b.csv").repartition(3), reference, RULES)
    command("delete", reference, "--id", "rec-0-org")
    assert pairs.columns == ["reference_id", "batch_id", "score"]
    assert sorted(map(tuple, pairs.collect())) == expected_pairs()


def test_candidates_carry_the_records_of_the_reference(spark, reference):
    # Its first row has no surname.
    batch = people(spark, "dataset4b.csv").where("rec_id in ('rec-561-dup-0', 'rec-1070-dup-0')")
    found = pigeonhole.candidates(batch, reference, RULES).select("reference_id", "doc_given_name").collect()
    assert sorted(map(tuple, found)) == [("rec-1070-org", "michaela"), ("rec-561-org", "jack")]


@pytest.mark.parametrize(("dropped", "remedy"), [("surname", "batchName"), ("rec_id", "id column")])
def test_a_column_that_the_batch_lacks_is_named_before_any_task(spark, reference, dropped, remedy):
    with pytest.raises(pigeonhole.PigeonholeError, match=f'no column "{dropped}".*{remedy}'):
        pigeonhole.match(people(spark, "dataset4b.csv").drop(dropped), reference, RULES)
