import pytest

from tests.shared.graph.sheet.sketches import clean, csv_file, read, refusal

PAIRS = """
source | target
Source Table | Target Table
src_table | tgt_table
SourceTableName | TargetTableName
source_objectname | target_objectname
SOURCENAME | TARGETNAME
OHSOURCE | OHDEST
Origin Name | Destination Name
parent | child
parent_key | child_key
parentTableName | childTableName
upstream | downstream
From | To
from_table | to_table
Input | Output
table_in | table_out
source_id | target_id
Predecessor | Successor
source_table | dependent_table
depends_on | view_name
depends_on | model
Depends On | Table
Depends on | Job
Dependencies | Name
Loaded from | Object
Source Table(s) | Table
Source | Table Name
Source Table | DWH Table
Upstream Tables | Staging Table
Table | Used By
Table | Feeds into
Table | Target Table
Table | Predecessor of
Table | Prerequisite for
Table | Downstream Dependencies
Table | Load to
Successor of | Table
Feeds from | Table
Downstream from | Table
Source of data | Table
Tables used | Report
Таблица | Является источником для
Используемые таблицы | Модель
table_name | view_name
REFERENCED_OBJECT_NAME | REFERENCING_OBJECT_NAME
referenced_entity_name | referencing_entity_name
REFERENCED_NAME | NAME
source_table_full_name | target_table_full_name
fromEntityFQN | toEntityFQN
T-src | T-trg
Source (SAP) | Target (Postgres)
SAP source | Postgres target
Source Table / File* | Target Table / View*
Source Schema.Table | Target Schema.Table
Table in source system | Table in target system
Source Table Name (as in the system) | Target Table Name (type it in upper case)
Table (source) | Table (target)
1. Source table: | 2. Target table:
Ｓｏｕｒｃｅ | Ｔａｒｇｅｔ
Источник | Приемник
ИСТОЧНИК | ПРИЁМНИК
Источник данных | Получатель
Таблица-источник | Таблица-приемник
Исходная таблица | Целевая таблица
Наименование таблицы источника | Название приемника
Таблица системы-источника | Таблица назначения
Объект-источник | Объект-приёмник
Источники | Витрина
Зависит от | Таблица
Таблица | Где используется
Откуда | Куда
Родительская таблица | Дочерняя таблица
Джерело | Приймач
Quelltabelle | Zieltabelle
Tabla origen | Tabla destino
源表 | 目标表
"""
DECOYS = """
Source Column | Target Column
Source Type | Target Type
Source Database | Target Database
Source System | Target System
Source Table Type | Target Table Type
Source Table Owner | Target Table Steward
Source Table Column Name | Target Table Column Name
Source Primary Key | Target Key
Source | Target
source_table_id | target_table_id
Logical Source Table | Logical Target Table
parentTableType | childTableType
Valid from | Valid to
Поле-источник | Поле-приемник
Код системы-источника | Тип таблицы приемника
"""


@pytest.mark.parametrize("pair", PAIRS.strip().splitlines())
def test_the_ends_are_known_by_their_words_in_either_order(pair):
    source, target = pair.split(" | ")
    assert clean(csv_file(f"{source};{target}\nraw;stg\nstg;dm")) == ["raw>stg", "stg>dm"]
    assert clean(csv_file(f"No;{target};{source};Comment\n1;stg;raw;ok\n2;dm;stg;")) == ["raw>stg", "stg>dm"]


@pytest.mark.parametrize("decoys", DECOYS.strip().splitlines())
def test_decoy_columns_lose_to_the_tables(decoys):
    assert clean(f"{decoys} | Target Table | Source Table\nx | y | b | a") == ["a>b"]


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("From | To | Source | Target\n2026-01-01 | 2026-02-01 | a | b", ["a>b"]),
        ("Source | Parent Table | Child Table\nSAP | a | b", ["a>b"]),
        ("source_id | source_name | target_id | target_name\n1 | a | 2 | b", ["a>b"]),
        ("Source Table | Source File | Target Table\n | a.csv | b", ["a.csv>b"]),
        ("Source System | Table | Target System | Table\nSAP | a | PG | b", ["a>b"]),
        ("Target | Source 1 | Source 2 | Source 3\nc | a | b |\nd | c", ["a>c", "b>c", "c>d"]),
        ("T-trg | T-trg-f | T-src | T-src-main | T-src-join | T-src-f\nd | id | a | b | c | id", ["a>d", "b>d", "c>d"]),
        ("Source Object | Lookup Table | Target Object\na | b | c", ["a>c", "b>c"]),
        ("Source Table | Target Table\nLocation | Location\n\nDate | dim_date", ["Date>dim_date", "Location>Location"]),
        ("table | depends_on | source_file\nb | a | list.txt", ["a>b"]),
        ("source | target | source_file\na | b | load.sql", ["a>b"]),
        ("Source Table | Dimension/Fact Table | Attribute\na | b | x", ["a>b"]),
        ("Source | Target | | Source | Target\na | b | | b | c", ["a>b", "b>c"]),
        ("Target Table | Source Table | Reference Table\nc | a | b", ["a>c", "b>c"]),
        ("Target | | Source | | Join\nTable | Field | Table | Field | Table\nc | x | a | x | b", ["a>c", "b>c"]),
        ("fromEntityFQN | toEntityFQN | fromChildEntityFQN | toChildEntityFQN\na | b | a.id | b.id", ["a>b"]),
        ("Object | Depends on | Target Table\nb | a | new_b\nc | b | new_c", ["a>b", "b>c"]),
        ("Object | Depends on | Target\nb | a | n1\nc | b | n2\nd | c | n3\ne | e | n4", ["a>b", "b>c", "c>d", "e>e"]),
        ("Job | Table | Depends on\nj1 | a |\nj2 | b | j1", ["j1>j2"]),
        ("id | Model | Depends on\np.b | b | ['p.a']\np.c | c | ['p.b']", ["p.a>p.b", "p.b>p.c"]),
        ("Source | Target | | Table | Owner\na | b | | b | Ann\nb | c | | a | Bob", ["a>b", "b>c"]),
        ("source | target\n10 | sales\n20 | sales", ["10>sales", "20>sales"]),
        ("Table | Upstream | Downstream\nb | a | c\nc | b |", ["a>b", "b>c"]),
        ("Таблица | Источники | Приемники\nb | a | c\nc | b | -\na | - | b", ["a>b", "b>c"]),
        ("Table | Column | Source Table | Source Column\nb | id | a | key", ["a>b"]),
        ("source | target\nsrc | tgt\nsrc_table | tgt_table", ["src>tgt", "src_table>tgt_table"]),
        ("source | type | target | type\nA | Table | B | View\nB | View | C | View", ["A>B", "B>C"]),
        ("Source | | Target |\nsrc_1 | | table_1\ntable_1 | | view_1", ["src_1>table_1", "table_1>view_1"]),
    ],
)
def test_other_sets_of_columns_give_their_links(sketch, expected):
    assert clean(sketch) == expected


@pytest.mark.parametrize(
    ("sketch", "cause"),
    [
        ("Source Table | Source Table | Target Table\na | b | c", "several columns could be the source"),
        ("Source (old) | Source (new) | Target\na | b | c", "several columns could be the source"),
        ("Source Table | Mart Table | Staging Table\na | b | c", "several columns could be the target"),
        ("Витрина | Источник | Назначение\nm_1 | a_1 | Для отчетов", 'the tables may be in A "Витрина"'),
        ("Object | Source | Target Table\nZ2 | Z1 | t2\nZ3 | Z2 | t3", 'the tables may be in A "Object"'),
        ("Table | Source | Target\norders | Y | N\nitems | Y | Y", "ticks, counts or row numbers"),
        ("Table | Upstream | Downstream\norders | 0 | 3\nitems | 2 | 1", "ticks, counts or row numbers"),
        ("No | Table | Depends on\n1 | orders\n2 | items | 1\n3 | sales | 1, 2", "ticks, counts or row numbers"),
        ("Object | Dependency | Direction\nb | a | Upstream\nb | c | Downstream", "some rows may run the other way"),
        ("Table | Related table | Direction\nb | a | upstream\nb | c | downstream", "no table of links"),
        ("Source | Target | Type\nKUNNR | client_id | varchar(10)", "seem to map columns"),
        ("Table | Child dependencies\na | b", "no table of links"),
        ("Source | Target\nid | client_id\nnm | name", "seem to map columns"),
        ("Source Field | Target Table | Target Field\naddress.city | b | city", "seem to map columns"),
        (
            "Source | | Target\nTable | | Table\nSchema | Name | Schema | Name\nx | a | y | b",
            "each end has several columns",
        ),
        ("source | target | parent | child\na | b | c | d", "two pairs of columns"),
        ("Table | Source | Target\norders | Oracle | Snowflake", 'the tables may be in A "Table"'),
        ("Table | Dependent Tables\na | b", "for either end"),
        ("parent_table | referenced_table\na | b", "no table of links"),
        ("source | relation | target\na | DEPENDS_ON | b", "either way"),
        ("Source Column | Target Column\na | b", "no table of links"),
        ("Source | | Target\nסכמה | טבלה | סכמה | טבלה\nx | a | y | b", "each end has several columns"),
        ("Source table | Sales table\nTarget table | Sales mart\nOwner | Ann", "no table of links"),
        ("Table 1 | Table 2\na | b", "no table of links"),
        ("src_orders | tgt_orders\nsrc_items | tgt_items", "no table of links"),
        ("src_orders_table | tgt_orders_table\nsrc_items_table | tgt_items_table", "no table of links"),
        ("Source table | orders_table\nTarget table | dim_orders\nOwner | Ann", "no table of links"),
    ],
)
def test_a_header_that_leaves_doubt_is_refused(sketch, cause):
    assert cause in refusal(sketch)


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("Source Schema | Source Table | Target Schema | Target Table\nraw | a | dm | a", ["raw.a>dm.a"]),
        ("Source Schema | Source Table | Target Table\nraw | a | b", ["a>b"]),
        ("Source Schema | Source Table | Target Schema | Target Table\nraw | a | | b", ["a>b"]),
        ("src_schema | src | tgt_schema | tgt\nraw | raw.a, b | dm | c", ["raw.a>dm.c", "raw.b>dm.c"]),
        ("src_schema | src | tgt_schema | tgt\nx⏎y | a⏎b | dm | c", ["x.a>dm.c", "y.b>dm.c"]),
        ("view_schema | view_name | table_schema | table_name\ndm | v | raw | t", ["raw.t>dm.v"]),
        ("schema | table | depends_on_schema | depends_on\ndm | v | raw | t", ["raw.t>dm.v"]),
        ("OWNER | NAME | TYPE | REFERENCED_OWNER | REFERENCED_NAME\nDM | V | VIEW | RAW | T", ["RAW.T>DM.V"]),
        ("Source | Source Owner | Target | Target Owner\na | Ann | b | Bob", ["a>b"]),
        ("Схема источника | Источник | Схема приемника | Приемник\nraw | a | dm | b", ["raw.a>dm.b"]),
    ],
)
def test_schemas_are_joined_when_both_ends_have_them(sketch, expected):
    assert clean(sketch) == expected


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("source | target | description\na | b | Sales", {"b": "Sales"}),
        (
            "Источник | Описание источника | Приемник | Описание приемника\na | Счета | b | Итоги",
            {"a": "Счета", "b": "Итоги"},
        ),
        ("Target | Description | Source | Description\nb | Sales | a | Bills", {"a": "Bills", "b": "Sales"}),
        ("Table | Description | Used by\na | Bills | b", {"a": "Bills"}),
        ("Код источника | Код приемника | Название приемника\nZ1 | Z2 | Продажи за год", {"Z2": "Продажи за год"}),
        ("Source Table | Target Table | Target Column | Description\na | b | id | The key", {}),
        ("Source Table | Target Table | Target Column | Table Description\na | b | id | Sales", {"b": "Sales"}),
        ({"Links": "source | target\na | b", "Tables": "Table | Description\nA | Bills\nz | Other"}, {"A": "Bills"}),
    ],
)
def test_a_description_goes_to_the_table_that_it_describes(sketch, expected):
    assert read(sketch).tables == expected


@pytest.mark.parametrize("title", ["process", "ETL Job", "DAG", "Процесс загрузки", "Transformation", "Load step"])
def test_a_process_column_names_the_link(title):
    assert [link.process for link in read(f"source | {title} | target\na | P 1 | b\nb | - | c").links] == ["P 1", ""]


def test_a_transformation_of_a_column_is_no_process():
    assert read("Source Table | Source Column | Transformation | Target Table\na | x | TRIM | b").links[0].process == ""
