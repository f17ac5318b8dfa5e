sources:
  - name: raw
    database: store
    description: What ingest wrote. sql/migrations describes it.
    tables:
      - name: belts
      - name: conveyors
      - name: current_conveyors
      - name: duty_groups
      - name: loaded_files
      - name: movements
      - name: plans
      - name: shutdowns
      - name: surveys
      - name: thickness
      - name: transform_settings
