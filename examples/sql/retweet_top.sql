-- The top users of a retweet graph, with names. An edge runs from a user to the author retweeted.
--
--   cd examples/sql
--   perron sql --file retweet_users.sql --table retweets=retweets.psv -o users.csv
--   perron build edges retweets.psv --src user_id --dst author_id --vertices users.csv -o graph
--   perron pagerank graph -o ranks.csv
--   perron sql --file retweet_top.sql --table g=graph --table ranks=ranks.csv --param top=5

SELECT v.id, v.name, r.pagerank
FROM ranks r JOIN g_vertices v ON r.id = v.id
ORDER BY r.pagerank DESC, v.id
LIMIT $top;

SELECT v.id, v.name, COUNT(*) AS in_degree
FROM g_edges e JOIN g_vertices v ON e.dst = v.id
GROUP BY v.id, v.name
ORDER BY in_degree DESC, v.id
LIMIT $top;

SELECT v.id, v.name, COUNT(*) AS out_degree
FROM g_edges e JOIN g_vertices v ON e.src = v.id
GROUP BY v.id, v.name
ORDER BY out_degree DESC, v.id
LIMIT $top;
