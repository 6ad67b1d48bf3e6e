"""Postgres records what each view depends on. The reader must find just that in the same script."""

import psycopg

from tests.shared.graph.code_files import links, read_files

WAREHOUSE = """
CREATE SCHEMA raw; CREATE SCHEMA mart; CREATE SCHEMA "Отчёты";
CREATE TABLE raw.clients (id int PRIMARY KEY, boss int, name text, tags text[], extra jsonb);
CREATE TABLE raw.orders (id int, client int REFERENCES raw.clients, day date, amount numeric);
CREATE TABLE raw."/BIC/AZ 01" (id int, "from" text);
CREATE TABLE rates (day date, rate numeric);
CREATE TABLE returns (id int);

CREATE VIEW mart.joined AS
  SELECT o.id, c.name FROM (raw.orders o JOIN raw.clients c ON c.id = o.client) LEFT JOIN rates USING (day);
CREATE VIEW mart.shadowed AS
  WITH rates AS (SELECT day, rate * 2 AS rate FROM rates), returns AS (SELECT id FROM raw.orders)
  SELECT * FROM rates, returns;
CREATE VIEW mart.later_cte AS WITH a AS (SELECT id FROM returns), returns AS (SELECT 1 AS id) SELECT a.id FROM a;
CREATE VIEW mart.unused_cte AS WITH idle AS MATERIALIZED (SELECT * FROM rates) SELECT id FROM returns;
CREATE VIEW mart.inner_cte AS
  SELECT q.id FROM (WITH returns AS (SELECT id FROM raw.clients) SELECT id FROM returns) q JOIN returns USING (id);
CREATE VIEW mart.qualified AS WITH orders AS (SELECT 1 AS id) SELECT r.id FROM raw.orders r, orders;
CREATE VIEW mart.tree AS
  WITH RECURSIVE tree (id) AS (SELECT id FROM raw.clients
  UNION SELECT c.id FROM raw.clients c, tree WHERE boss = tree.id)
  SELECT * FROM tree;
CREATE RECURSIVE VIEW mart.countdown (n) AS
  SELECT max(id) FROM returns UNION ALL SELECT n - 1 FROM countdown WHERE n > 0;
CREATE VIEW mart.aliased AS SELECT rates.id FROM raw.orders AS rates;
CREATE VIEW mart.subqueries AS
  SELECT (SELECT max(rate) FROM rates) AS top, ARRAY(SELECT id FROM returns) AS ids FROM raw.orders o
  WHERE EXISTS (SELECT FROM raw.clients c WHERE c.id IS NOT DISTINCT FROM o.client)
  ORDER BY (SELECT count(*) FROM mart.joined) LIMIT (SELECT count(*) FROM mart.tree);
CREATE VIEW mart.sets AS
  (SELECT id FROM raw.orders EXCEPT TABLE returns) UNION ALL (SELECT id FROM ONLY raw.clients INTERSECT VALUES (1));
CREATE VIEW mart.sideways AS
  SELECT c.id, t.tag, e.key, l.amount FROM raw.clients c, unnest(c.tags) WITH ORDINALITY AS t (tag, n),
  jsonb_each_text(c.extra) e, LATERAL (SELECT amount FROM raw.orders WHERE client = c.id LIMIT 1) l;
CREATE VIEW mart.words AS
  SELECT extract(year FROM day) AS y, substring('FROM returns' FROM 2) AS s, /* FROM returns */ $$ JOIN rates; $$ AS d,
  sum(amount) FILTER (WHERE id > 0) OVER (ORDER BY day) AS total FROM raw.orders TABLESAMPLE SYSTEM (10);
CREATE VIEW "Отчёты"."Счёт ""А"" 1" WITH (security_barrier) AS SELECT "from" FROM raw."/BIC/AZ 01" WITH CHECK OPTION;
CREATE MATERIALIZED VIEW mart.stored AS
  SELECT DISTINCT ON (j.id) j.id FROM MART.JOINED j NATURAL JOIN mart.sets WITH NO DATA;
"""

DEPENDENCIES = """
WITH names AS (
  SELECT c.oid, concat_ws('.', nullif(nspname, 'public'), relname) AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname NOT IN ('pg_catalog', 'information_schema')
)
SELECT DISTINCT source.name || '>' || target.name
FROM pg_depend d JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
JOIN names source ON d.refclassid = 'pg_class'::regclass AND source.oid = d.refobjid
JOIN names target ON target.oid = r.ev_class AND target.oid <> source.oid
"""


def test_the_links_of_views_are_those_in_pg_depend(postgres):
    with psycopg.connect(postgres.new_database()) as connection:
        connection.execute(WAREHOUSE)
        recorded = {link.casefold() for (link,) in connection.execute(DEPENDENCIES)}
    reading = read_files({"warehouse.sql": WAREHOUSE})
    assert len(recorded) > 25
    assert {link.casefold() for link in links(reading)} == recorded
    assert reading.unread == []
