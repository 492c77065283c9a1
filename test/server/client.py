"""Asks a server, whose URL is the argument, through the official client, and prints what it learnt as JSON."""

import json
import sys

from opensearchpy import NotFoundError, OpenSearch, RequestError, Search

client = OpenSearch(sys.argv[1], http_auth=("any", "secret"), http_compress=True)
oak = {"query": {"match": {"title": "oak"}}}


def failure(kind, call):
    try:
        call()
    except kind as error:
        return error.error


def pages():
    body = {"size": 2, "sort": ["price"]}
    while hits := client.search(index="shop", body=body)["hits"]["hits"]:
        yield [hit["_source"]["price"] for hit in hits]
        body["search_after"] = hits[-1]["sort"]


built = Search(using=client, index="shop").query("match", title="oak").filter("range", price={"lt": 100})
built.aggs.bucket("brands", "terms", field="brand.keyword").metric("total", "sum", field="price")
response = built.sort("-price")[1:2].execute()

learnt = {
    "ping": client.ping(),
    "count": client.count(index="shop", body=oak)["count"],
    "q": [hit["_id"] for hit in client.search(index="shop", q="wool")["hits"]["hits"]],
    "get": client.get(index="shop", id="b/1 é")["_source"]["title"],
    "pages": list(pages()),
    "msearch": [each["hits"]["total"]["value"] for each in client.msearch(body=[{}, oak, {}, {}])["responses"]],
    "hits": [hit.title for hit in response],
    "buckets": [[bucket.key, bucket.total.value] for bucket in response.aggregations.brands.buckets],
    "absent": failure(NotFoundError, lambda: client.search(index="pond")),
    "write": failure(RequestError, lambda: client.index(index="shop", body={})),
}
print(json.dumps(learnt))
