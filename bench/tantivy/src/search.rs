//! One query, from its string to its answer.

use std::hint::black_box;
use std::ops::Bound;

use serde::Deserialize;
use serde_json::json;
use tantivy::aggregation::AggregationCollector;
use tantivy::aggregation::agg_req::Aggregations;
use tantivy::aggregation::agg_result::{AggregationResult, BucketResult};
use tantivy::collector::{Count, TopDocs};
use tantivy::query::{
    BooleanQuery, ConstScoreQuery, FuzzyTermQuery, InvertedIndexRangeQuery, Query, QueryParser, RangeQuery,
};
use tantivy::schema::Field;
use tantivy::snippet::SnippetGenerator;
use tantivy::{DocAddress, Index, IndexReader, Order, ReloadPolicy, Score, Searcher, TantivyDocument, Term};

use crate::{Kind, Result, Setup};

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Mode {
    top: usize,
    count: bool,
    apart: bool,
    documents: bool,
    aggregate: bool,
    sort: bool,
    filter: bool,
}

pub struct Search<'a> {
    setup: &'a Setup,
    searcher: Searcher,
    parser: QueryParser,
    text_fields: Vec<Field>,
    aggregations: Aggregations,
}

impl<'a> Search<'a> {
    pub fn open(setup: &'a Setup, index: &Index) -> Result<Self> {
        let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let names = setup.fields.iter().filter(|(_, kind)| *kind == Kind::Text);
        let text_fields: Vec<Field> =
            names.map(|(name, _)| index.schema().get_field(name)).collect::<tantivy::Result<_>>()?;
        let terms = json!({ "field": setup.keyword_field.as_deref().unwrap_or_default(), "size": 10 });
        Ok(Self {
            setup,
            searcher: reader.searcher(),
            parser: QueryParser::for_index(index, text_fields.clone()),
            text_fields,
            aggregations: serde_json::from_value(json!({ "values": { "terms": terms } }))?,
        })
    }

    pub fn answer(&self, mode: &Mode, text: &str) -> Result<i64> {
        let mut query = self.parse(text)?;
        if mode.filter {
            query = Box::new(BooleanQuery::intersection(vec![query, self.range()?]));
        }
        let (searcher, query) = (&self.searcher, &*query);
        if mode.aggregate {
            return self.aggregate(query);
        }
        if mode.top == 0 {
            return Ok(query.count(searcher)? as i64);
        }
        let top = TopDocs::with_limit(mode.top);
        if mode.sort {
            let hits = searcher.search(query, &top.order_by_fast_field::<i64>(self.long_field()?, Order::Desc))?;
            return Ok(hits.last().and_then(|hit| hit.0).unwrap_or(0));
        }
        if mode.count && !mode.apart {
            return Ok(black_box(searcher.search(query, &(top.order_by_score(), Count))?).1 as i64);
        }
        let hits = black_box(searcher.search(query, &top.order_by_score())?);
        if mode.documents {
            self.fetch(query, &hits)?;
        }
        Ok(if mode.count { query.count(searcher)? } else { hits.len() } as i64)
    }

    /// Tantivy's syntax has no `prefix*` or `fuzzy~1`, so a query that is one such word is made here.
    fn parse(&self, text: &str) -> Result<Box<dyn Query>> {
        let stem = |suffix| text.strip_suffix(suffix).filter(|word: &&str| word.chars().all(char::is_alphanumeric));
        if let Some(prefix) = stem("*") {
            return Ok(self.in_any_field(|field| {
                let from = Bound::Included(Term::from_field_text(field, prefix));
                let to = Bound::Excluded(Term::from_field_text(field, &format!("{prefix}{}", char::MAX)));
                Box::new(InvertedIndexRangeQuery::new(from, to))
            }));
        }
        if let Some(word) = stem("~1") {
            return Ok(
                self.in_any_field(|field| Box::new(FuzzyTermQuery::new(Term::from_field_text(field, word), 1, true)))
            );
        }
        Ok(self.parser.parse_query(text)?)
    }

    fn in_any_field(&self, query: impl Fn(Field) -> Box<dyn Query>) -> Box<dyn Query> {
        match self.text_fields[..] {
            [field] => query(field),
            _ => Box::new(BooleanQuery::union(self.text_fields.iter().copied().map(query).collect())),
        }
    }

    fn long_field(&self) -> Result<&str> {
        Ok(self.setup.long_field.as_deref().ok_or("the schema has no long field")?)
    }

    fn range(&self) -> Result<Box<dyn Query>> {
        let field = self.searcher.schema().get_field(self.long_field()?)?;
        let bound = |value| Bound::Included(Term::from_field_i64(field, value));
        let range = RangeQuery::new(bound(self.setup.range.0), bound(self.setup.range.1));
        Ok(Box::new(ConstScoreQuery::new(Box::new(range), 0.0)))
    }

    fn aggregate(&self, query: &dyn Query) -> Result<i64> {
        let collector = AggregationCollector::from_aggs(self.aggregations.clone(), Default::default());
        match &self.searcher.search(query, &collector)?.0["values"] {
            AggregationResult::BucketResult(BucketResult::Terms { buckets, .. }) => {
                Ok(buckets.iter().map(|bucket| bucket.doc_count as i64).sum())
            }
            _ => Err("a terms aggregation gave no buckets".into()),
        }
    }

    fn fetch(&self, query: &dyn Query, hits: &[(Score, DocAddress)]) -> Result<()> {
        if hits.is_empty() {
            return Ok(());
        }
        let snippets = SnippetGenerator::create(&self.searcher, query, self.text_fields[0])?;
        for (_, address) in hits {
            let document: TantivyDocument = self.searcher.doc(*address)?;
            black_box(snippets.snippet_from_doc(&document));
        }
        Ok(())
    }
}
