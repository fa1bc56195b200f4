-- one; two
SELECT `a``b`, "c""d", 1_000.5e-3 /* x /* ; */ y */ FROM t_${suffix};; USE 数据 ; 'open
