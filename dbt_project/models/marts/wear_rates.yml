models:
  - name: position_wear_rates
    description: One row per belt, position and basis with enough test dates.
    data_tests:
      - primary_key:
          arguments: {columns: [belt_id, position_mm, basis]}
    columns:
      - name: belt_id
        description: '{{ doc("belt_id") }}'
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: install_date
        description: '{{ doc("install_date") }}'
      - name: position_mm
        description: '{{ doc("position_mm") }}'
      - name: basis
        description: '{{ doc("basis") }}'
      - name: rate
        description: '{{ doc("rate") }}'
      - name: unit
        description: '{{ doc("unit") }}'
      - name: r2
        description: '{{ doc("r2") }}'
      - name: std_err
        description: '{{ doc("std_err") }}'
      - name: n_tests
        description: '{{ doc("n_fitted_tests") }}'

  - name: wear_rates
    description: One row per belt, statistic and basis with enough test dates.
    data_tests:
      - primary_key:
          arguments: {columns: [belt_id, statistic, basis]}
      - always:
          name: rates_are_finite
          arguments:
            condition: isfinite(rate) and isfinite(std_err) and r2 between 0 and 1
    columns:
      - name: belt_id
        description: '{{ doc("belt_id") }}'
        data_tests:
          - relationships:
              arguments: {to: ref('belts'), field: belt_id}
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: install_date
        description: '{{ doc("install_date") }}'
      - name: statistic
        description: max, the steepest position, or mean, the fit of each date's mean thickness.
      - name: basis
        description: '{{ doc("basis") }}'
      - name: rate
        description: '{{ doc("rate") }}'
      - name: unit
        description: '{{ doc("unit") }}'
      - name: r2
        description: '{{ doc("r2") }}'
      - name: std_err
        description: '{{ doc("std_err") }}'
      - name: n_tests
        description: '{{ doc("n_fitted_tests") }}'
      - name: position_mm
        description: The steepest position. NULL for the mean.

  - name: wear_model_table
    description: >
      One row per belt with a maximum wear rate per tonne, and its predictors. A predictor that the
      site lacks is NULL.
    data_tests:
      - primary_key:
          arguments: {columns: [belt_id]}
    columns:
      - name: belt_id
        description: '{{ doc("belt_id") }}'
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: install_date
        description: '{{ doc("install_date") }}'
      - name: belt_width_mm
        description: '{{ doc("belt_width_mm") }}'
      - name: belt_length_m
        description: '{{ doc("belt_length_m") }}'
      - name: belt_speed_m_s
        description: '{{ doc("belt_speed_m_s") }}'
      - name: belt_strength_kn_m
        description: '{{ doc("belt_strength_kn_m") }}'
      - name: drop_height_m
        description: '{{ doc("drop_height_m") }}'
      - name: percent_fines
        description: Fines over all tonnes between the belt's first and last test of known tonnage.
      - name: load_frequency_hz
        description: '{{ doc("load_frequency_hz") }}'
      - name: duty_group
        description: '{{ doc("duty_group") }}'
      - name: rate_mm_per_mt
        description: >
          The target: the maximum wear rate on the throughput basis.
      - name: std_err
        description: '{{ doc("std_err") }}'
