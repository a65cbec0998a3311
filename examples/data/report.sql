-- perron build edges edges.csv -o graph
-- perron sql --file report.sql --table g=graph --lines log=app.log
SELECT dst, SUM(clicks) AS clicks FROM g_edges GROUP BY dst ORDER BY 2 DESC, 1;
SELECT line FROM log WHERE line LIKE '%ERROR%';
