-- The ten countries with the most sales, from tables with Northwind's column names.
--
--   perron sql --file examples/sql/orders.sql \
--     --table orders=examples/sql/orders.csv --table details=examples/sql/order_details.csv

SELECT o.ShipCountry AS country,
       COUNT(DISTINCT o.OrderID) AS orders,
       ROUND(SUM(d.UnitPrice * d.Qty * (1 - d.Discount)), 2) AS sales
FROM orders o JOIN details d ON o.OrderID = d.OrderID
GROUP BY o.ShipCountry
ORDER BY sales DESC, country
LIMIT 10;
