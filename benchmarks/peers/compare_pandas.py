"""What `perron compare` gives for scores, as one would write it with pandas and SciPy."""

import json
import sys
from pathlib import Path

import pandas as pd
from scipy import stats

*paths, record = sys.argv[1:]
a, b = (pd.read_csv(path, engine="pyarrow", index_col="id")["pagerank"] for path in paths)
rows = pd.concat({"a": a, "b": b}, axis=1)
rows["change"] = rows["b"] - rows["a"]
for side in "ab":
    rows[f"place_{side}"] = rows[side].rank(method="min", ascending=False)
rows = rows.sort_values("change", key=abs, ascending=False)
shared = rows.dropna()
findings = {
    "kendall_tau": stats.kendalltau(shared["a"], shared["b"]).statistic,
    "spearman": stats.spearmanr(shared["a"], shared["b"]).statistic,
}
top = [{"id": id} for id in rows.index[:100].tolist()]
Path(record).write_text(json.dumps({"findings": findings, "top": top}))
