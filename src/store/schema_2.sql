-- Each deck as it was last read, so that an edit to one has only that one read again.
CREATE TABLE decks (
    path TEXT PRIMARY KEY,
    stamp INTEGER, -- a hash of the file's length and times, if they vouch for its text
    digest INTEGER, -- a hash of its text
    written INTEGER NOT NULL DEFAULT 1, -- 0 while an import has yet to write the file
    shares_ids INTEGER NOT NULL DEFAULT 0, -- it has an id that stands twice in the course
    images TEXT NOT NULL DEFAULT '[]', -- JSON: each address, and whether its file was found
    faults TEXT NOT NULL DEFAULT '[]', -- JSON
    outline BLOB NOT NULL DEFAULT x'' -- a protocol buffer that lists its notes
);

INSERT INTO decks (path) SELECT DISTINCT path FROM notes WHERE present;
DELETE FROM facts WHERE name = 'sources';
