-- A summary of three columns, and how two of them go with the third. Empty cells are left out.
--
--   perron sql --file examples/sql/statistics.sql --table cars=examples/sql/cars.csv

CREATE OR REPLACE TEMP VIEW measures AS
SELECT 'mpg' AS measure, mpg AS x, mpg FROM cars
UNION ALL SELECT 'hp', hp, mpg FROM cars
UNION ALL SELECT 'weight', weight, mpg FROM cars;

SELECT measure, COUNT(x) AS n, AVG(x) AS mean, STDDEV_SAMP(x) AS deviation,
       MIN(x) AS minimum, MEDIAN(x) AS median, MAX(x) AS maximum
FROM measures
GROUP BY measure
ORDER BY measure;

SELECT measure, CORR(x, mpg) AS correlation_with_mpg, COVAR_SAMP(x, mpg) AS covariance_with_mpg
FROM measures
WHERE measure <> 'mpg'
GROUP BY measure
ORDER BY measure;
