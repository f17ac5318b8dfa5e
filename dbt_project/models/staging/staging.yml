models:
  - name: stg_conveyors
    description: One row per registered conveyor, with its duty group.

  - name: stg_movements
    description: >
      One row per movement that no newer file replaces, with why it is left out, if it is.

  - name: stg_surveys
    description: >
      One row per standing survey, which is the readings of one belt, section and date in one file.

  - name: stg_belt_records
    description: One row per belt, or section of one, that the belts input lists by the as-of date.
