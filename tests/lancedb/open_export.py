"""Opens an export as a user of LanceDB would, and prints what it finds as JSON."""
import json
import sys

import lancedb

database = lancedb.connect(sys.argv[1])
tables = {name: database.open_table(name) for name in ["episodes", "facts", "places", "skills"]}
facts = tables["facts"]
nearest = facts.search(json.loads(sys.argv[2])).distance_type("cosine").limit(1).to_list()[0]
print(json.dumps({
    "rows": {name: table.count_rows() for name, table in tables.items()},
    "vector_types": sorted({str(table.schema.field("vector").type) for table in tables.values()}),
    "by_sam": [row["text"] for row in facts.search().where("player = 'Sam'").to_list()],
    "nearest": nearest["text"],
    "distance": nearest["_distance"],
    "model": nearest["embedding_model"],
}))
