-- Word frequencies without stop words, and the words that one text uses and another does not.
-- This is DuckDB's SQL; words_spark.sql has the same for Spark.
--
--   perron sql --file examples/sql/words.sql --table stop=examples/sql/stop_words.csv \
--     --lines one=README.md --lines other=docs/sql.md

-- A word is a run of letters, with any apostrophes inside it.
CREATE OR REPLACE TEMP VIEW counts AS
SELECT source, word, COUNT(*) AS n
FROM (
    SELECT source, UNNEST(REGEXP_EXTRACT_ALL(LOWER(line), '\pL+(?:[''’]\pL+)*')) AS word
    FROM (SELECT 'one' AS source, line FROM one UNION ALL SELECT 'other', line FROM other)
)
WHERE word NOT IN (SELECT word FROM stop)
GROUP BY source, word;

SELECT word, n FROM counts WHERE source = 'one' ORDER BY n DESC, word;

SELECT word, n
FROM counts
WHERE source = 'one' AND word NOT IN (SELECT word FROM counts WHERE source = 'other')
ORDER BY n DESC, word;
