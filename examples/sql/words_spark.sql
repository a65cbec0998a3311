-- Word frequencies without stop words, and the words that one text uses and another does not.
-- This is Spark's SQL; words.sql has the same for DuckDB.
--
--   perron sql --file examples/sql/words_spark.sql --table stop=examples/sql/stop_words.csv \
--     --lines one=README.md --lines other=docs/sql.md --engine spark

-- A word is a run of letters, with any apostrophes inside it.
CREATE OR REPLACE TEMP VIEW counts AS
SELECT source, word, COUNT(*) AS n
FROM (
    SELECT source, EXPLODE(REGEXP_EXTRACT_ALL(LOWER(line), r"\pL+(?:['’]\pL+)*", 0)) AS word
    FROM (SELECT 'one' AS source, line FROM one UNION ALL SELECT 'other', line FROM other)
)
WHERE word NOT IN (SELECT word FROM stop)
GROUP BY source, word;

SELECT word, n FROM counts WHERE source = 'one' ORDER BY n DESC, word;

SELECT word, n
FROM counts
WHERE source = 'one' AND word NOT IN (SELECT word FROM counts WHERE source = 'other')
ORDER BY n DESC, word;
