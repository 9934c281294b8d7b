SELECT
  *
  EXCLUDE ("_segment_value_0", "_segment_value_1", "_segment_code_0", "_segment_code_1", "_segment_blank", "_segment_is_blank", "_segment_cost_0", "_segment_cost_1"),
  CASE
    WHEN "_segment_is_blank" = 1
    THEN 0
    WHEN "_segment_cost_0" <= "_segment_cost_1"
    THEN 0
    ELSE 1
  END AS "segment"
FROM (
  SELECT
    *,
    "_segment_blank" AS "_segment_is_blank",
    4.0546510811698805e-01 + COALESCE(
      7.735959087412211e+00 * (
        (
          "_segment_code_1" - (
            -6.838738088973949e-01
          )
        ) * (
          "_segment_code_1" - (
            -6.838738088973949e-01
          )
        )
      ),
      0.0e+00
    ) + CASE "_segment_code_0"
      WHEN 0
      THEN 1.600034134799778e-02
      WHEN 1
      THEN 4.143134726385027e+00
      WHEN 2
      THEN 0.0e+00
      WHEN 3
      THEN 0.0e+00
    END AS "_segment_cost_0",
    1.0986122886504626e+00 + COALESCE(
      7.735959087412211e+00 * (
        (
          "_segment_code_1" - 1.367747617758585e+00
        ) * (
          "_segment_code_1" - 1.367747617758585e+00
        )
      ),
      0.0e+00
    ) + CASE "_segment_code_0"
      WHEN 0
      THEN 2.8033603806746807e+00
      WHEN 1
      THEN 6.252035699919535e-02
      WHEN 2
      THEN 0.0e+00
      WHEN 3
      THEN 0.0e+00
    END AS "_segment_cost_1"
  FROM (
    SELECT
      *,
      CASE
        WHEN "_segment_value_0" IN ('basic')
        THEN 0
        WHEN "_segment_value_0" IN ('gold')
        THEN 1
        WHEN "_segment_value_0" IS NULL
        OR "_segment_value_0" IN ('', '?', 'n/a', '#n/a', '#nv', '<na>', 'null', '(null)', 'nan', 'nat', '\n')
        THEN 3
        ELSE 2
      END AS "_segment_code_0",
      (
        CASE
          WHEN LN(CASE WHEN "_segment_value_1" < 5.0e+00 THEN 5.0e+00 ELSE "_segment_value_1" END) < 2.302585092994046e+00
          THEN 2.302585092994046e+00
          WHEN LN(CASE WHEN "_segment_value_1" < 5.0e+00 THEN 5.0e+00 ELSE "_segment_value_1" END) > 6.251903883165888e+00
          THEN 6.251903883165888e+00
          ELSE LN(CASE WHEN "_segment_value_1" < 5.0e+00 THEN 5.0e+00 ELSE "_segment_value_1" END)
        END - 4.273853875126382e+00
      ) / 1.432656070061631e+00 AS "_segment_code_1",
      CASE
        WHEN NOT (
          COALESCE("_segment_value_0", '') IN ('basic', 'gold')
        )
        AND "_segment_value_1" IS NULL
        THEN 1
        ELSE 0
      END AS "_segment_blank"
    FROM (
      SELECT
        *,
        LOWER(
          TRIM(
            REPLACE(
              REPLACE(
                REPLACE(
                  REPLACE(
                    REPLACE(
                      REPLACE(REPLACE(CAST("source"."plan" AS TEXT), '	', ' '), '
', ' '),
                      '',
                      ' '
                    ),
                    ' ',
                    ' '
                  ),
                  '  ',
                  ' '
                ),
                '  ',
                ' '
              ),
              '  ',
              ' '
            )
          )
        ) AS "_segment_value_0",
        NULLIF(CAST("source"."spend" AS DOUBLE), CAST('NaN' AS DOUBLE)) AS "_segment_value_1"
      FROM "customers" AS "source"
    ) AS layer
  ) AS layer
) AS layer;
