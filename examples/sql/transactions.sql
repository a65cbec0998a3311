-- Filter and group purchases, then find the customers who rarely spend much.
--
--   perron generate transactions --customers 100000 -o transactions.csv
--   perron sql --file examples/sql/transactions.sql --table transactions=transactions.csv

CREATE OR REPLACE TEMP VIEW t1 AS SELECT * FROM transactions WHERE total >= 200;

-- T2
SELECT items, SUM(total) AS sum, AVG(total) AS mean, MIN(total) AS minimum, MAX(total) AS maximum
FROM t1
GROUP BY items
ORDER BY items;

CREATE OR REPLACE TEMP VIEW t3 AS SELECT customer, COUNT(*) AS n FROM t1 GROUP BY customer;
CREATE OR REPLACE TEMP VIEW t4 AS SELECT * FROM t1 WHERE total >= 600;
CREATE OR REPLACE TEMP VIEW t5 AS SELECT customer, COUNT(*) AS n FROM t4 GROUP BY customer;

-- T6. An inner join would lose the clearest cases: customers with no row in T4.
SELECT t3.customer, t3.n AS from_200, COALESCE(t5.n, 0) AS from_600
FROM t3 LEFT JOIN t5 ON t3.customer = t5.customer
WHERE COALESCE(t5.n, 0) * 5 < t3.n
ORDER BY t3.customer;
