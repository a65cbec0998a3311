-- The vertex table of a retweet graph, from rows that hold both users' ids and names.
-- A user who changed name keeps the one in their latest row. retweet_top.sql has the commands.

SELECT id, MAX_BY(name, tweet_id) AS name
FROM (
    SELECT user_id AS id, user_name AS name, tweet_id FROM retweets
    UNION ALL SELECT author_id, author_name, tweet_id FROM retweets
)
GROUP BY id
ORDER BY id;
