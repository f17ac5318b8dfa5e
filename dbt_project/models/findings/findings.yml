models:
  - name: register_findings
    description: One row of data_issues per fault in the register, belts, shutdowns or plans.

  - name: movement_findings
    description: One row of data_issues per fault in the movement log.

  - name: survey_findings
    description: >
      One row of data_issues per file, belt and reason for leaving readings out, and per belt whose
      dates conflict.

  - name: excluded_rows
    description: >
      One row per file with rows that the rules leave out. Misread rows are those of surveys in the
      wrong unit or measure.
