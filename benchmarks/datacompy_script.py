"""What a team would write with datacompy on polars: `python datacompy_script.py URL TABLE EXTRACT`."""

import sys

import datacompy
import polars as pl

url, name, file = sys.argv[1:]
table = pl.read_database_uri(f"SELECT * FROM {name}", url)


def number(column: str) -> pl.Expr:
    text = pl.col(column).str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    signed = pl.when(text.str.ends_with("-")).then("-" + text.str.strip_suffix("-")).otherwise(text)
    return signed.cast(table.schema[column]).alias(column)


extract = pl.read_csv(file, separator=";", infer_schema=False).with_columns(
    *map(number, ("amount", "quantity", "tax")),
    pl.col("item").cast(table.schema["item"]),
    pl.col("posted", "paid").str.to_date("%d.%m.%Y", strict=False),
    pl.col("reversed").is_not_null(),
)
comparison = datacompy.PolarsCompare(extract, table, join_columns=["document", "item"])
comparison.report()
changed = comparison.intersect_rows.height - comparison.count_matching_rows()
print(f"{comparison.df1_unq_rows.height} missing, {comparison.df2_unq_rows.height} extra, {changed} changed")
