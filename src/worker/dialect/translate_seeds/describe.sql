DESCRIBE TABLE EXTENDED spark_catalog.d.my-2024 PARTITION (p = 1) `c`
