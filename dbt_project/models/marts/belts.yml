models:
  - name: belts
    description: >
      One row per belt, or pool: all that shares a registered conveyor and an install date.
    data_tests:
      - primary_key:
          arguments: {columns: [belt_id]}
    columns:
      - name: belt_id
        description: '{{ doc("belt_id") }}'
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
        data_tests:
          - relationships:
              arguments: {to: ref('conveyors'), field: conveyor_id}
      - name: install_date
        description: '{{ doc("install_date") }}'
      - name: in_service
        description: Whether it, or a segment of it, is still on the conveyor.
      - name: n_tests
        description: Test dates with usable readings.
      - name: excluded_reason
        description: >
          Why it has no rate per tonne and is not modelled: not_surveyed, too_few_tests,
          too_few_tests_with_tonnage, only_edge_readings or too_few_tests_at_any_position.
      - name: top_cover_mm
        description: Top cover when new, from the belts input or else the register.
      - name: removal_date
        description: '{{ doc("removal_date") }}'
      - name: removal_reason
        description: '{{ doc("removal_reason") }}'

  - name: belt_sections
    description: >
      One row per section that the belts input lists on its own, such as a replaced segment.
    columns:
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: section
        description: The place along the belt.
      - name: install_date
        description: When the section was fitted.
      - name: top_cover_mm
        description: '{{ doc("top_cover_mm") }}'
      - name: removal_date
        description: '{{ doc("removal_date") }}'
      - name: removal_reason
        description: '{{ doc("removal_reason") }}'

  - name: belt_tests
    description: One row per belt and test date with usable readings.
    data_tests:
      - primary_key:
          arguments: {columns: [belt_id, test_date]}
      - always:
          name: tonnage_never_falls
          arguments:
            condition: throughput_since_previous_mt >= 0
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
      - name: test_date
        description: '{{ doc("test_date") }}'
      - name: throughput_since_previous_mt
        description: Megatonnes since the belt's previous test. NULL unless both have known tonnage.
      - name: cumulative_mt
        description: Megatonnes since the belt's first test of known tonnage. NULL where unknown.
      - name: unknown_tonnage_reason
        description: >
          Why its tonnage is unknown: no_earlier_movement, no_tonnes_before_next_test, after_log_end
          or log_gap.
      - name: min_thickness_mm
        description: The least cover anywhere, with edges, bounds and zeros included.
      - name: mean_thickness_mm
        description: The mean of the readings that count toward the rates.
      - name: n_readings
        description: Usable readings, with edges included.

  - name: thickness_readings
    description: One row per reading that no newer file replaces.
    columns:
      - name: belt_id
        description: '{{ doc("belt_id") }}'
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: install_date
        description: '{{ doc("install_date") }}'
      - name: section
        description: '{{ doc("section") }}'
      - name: test_date
        description: '{{ doc("test_date") }}'
      - name: position_mm
        description: '{{ doc("position_mm") }}'
      - name: thickness_mm
        description: Top cover left, converted if the sheet gave wear or total thickness.
      - name: is_bound
        description: Whether the cover is less than this, as in `<3`.
      - name: excluded_reason
        description: >
          Why it is not in the rates, or NULL if it is: edge, bound, zero, duplicate, replaced,
          impossible_thickness, position_off_belt, unknown_conveyor, before_install, future_date,
          new_thickness_unknown, positions_not_mm, thicker_than_new, looks_like_inches or
          looks_like_wear.
      - name: use_in_forecast
        description: Whether it is a true reading of the belt, as edges, bounds and zeros are.
      - name: source_file
        description: '{{ doc("source_file") }}'
      - name: source_sheet
        description: '{{ doc("source_sheet") }}'
      - name: source_line
        description: '{{ doc("source_line") }}'
      - name: source_cell
        description: The cell, such as C14.
