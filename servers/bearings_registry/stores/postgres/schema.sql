-- Version 1 of the tables in the schema "bearings". Databases hold it, so it never changes: a later version alters it.

CREATE TABLE bearings.schema_version (version integer NOT NULL);
INSERT INTO bearings.schema_version VALUES (1);

CREATE TABLE bearings.records (
    file text COLLATE "C" PRIMARY KEY,
    yaml text NOT NULL,
    original bytea  -- The file's bytes, only where they are not the UTF-8 of its text.
);

CREATE TABLE bearings.commits (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    operation text UNIQUE,  -- Null for an edit made in SQL.
    time timestamptz NOT NULL DEFAULT clock_timestamp(),
    author text NOT NULL DEFAULT session_user,
    message text NOT NULL DEFAULT ''
);
CREATE INDEX ON bearings.commits (time);

CREATE TABLE bearings.changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    commit_id bigint NOT NULL REFERENCES bearings.commits,
    transaction_id xid8 NOT NULL DEFAULT pg_current_xact_id(),
    file text COLLATE "C" NOT NULL,
    before bytea,
    after bytea
);
CREATE INDEX ON bearings.changes (commit_id);
CREATE INDEX ON bearings.changes (transaction_id);
CREATE INDEX ON bearings.changes (file);

CREATE FUNCTION bearings.content(bearings.records) RETURNS bytea STABLE LANGUAGE sql
AS $$ SELECT coalesce($1.original, convert_to($1.yaml, 'UTF8')) $$;

-- Triggers keep the history, so that a person's UPDATE or DELETE is in it too, and reaches every reader.
CREATE FUNCTION bearings.log_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    this_commit bigint := nullif(current_setting('bearings.commit_id', true), '');
BEGIN
    IF this_commit IS NULL THEN
        INSERT INTO bearings.commits DEFAULT VALUES RETURNING id INTO this_commit;
        PERFORM set_config('bearings.commit_id', this_commit::text, true);
    END IF;
    IF OLD.file <> NEW.file THEN
        INSERT INTO bearings.changes (commit_id, file, before, after)
        VALUES (this_commit, OLD.file, bearings.content(OLD), NULL), (this_commit, NEW.file, NULL, bearings.content(NEW));
    ELSE
        INSERT INTO bearings.changes (commit_id, file, before, after)
        VALUES (this_commit, coalesce(NEW.file, OLD.file), bearings.content(OLD), bearings.content(NEW));
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER log_change AFTER INSERT OR UPDATE OR DELETE ON bearings.records
FOR EACH ROW EXECUTE FUNCTION bearings.log_change();

-- Whoever edits the text alone means the text: the old bytes must not hide it.
CREATE FUNCTION bearings.drop_original() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.original := NULL;
    RETURN NEW;
END $$;

CREATE TRIGGER drop_original BEFORE UPDATE ON bearings.records
FOR EACH ROW WHEN (NEW.yaml <> OLD.yaml AND NEW.original = OLD.original) EXECUTE FUNCTION bearings.drop_original();
