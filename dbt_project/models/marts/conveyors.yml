models:
  - name: conveyors
    description: One row per conveyor in the register, with what it has carried.
    data_tests:
      - primary_key:
          arguments: {columns: [conveyor_id]}
    columns:
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: equipment_ids
        description: The ids that routes call it by, joined by commas.
      - name: duty
        description: Its duty, as the register gives it.
      - name: duty_group
        description: '{{ doc("duty_group") }}'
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
      - name: top_cover_mm
        description: '{{ doc("top_cover_mm") }}'
      - name: belt_thickness_mm
        description: The whole belt when new.
      - name: min_cover_mm
        description: The cover at which its belt is worn out, if not the site's default.
      - name: lead_time_days
        description: From ordering its belt to having it, if not the site's default.
      - name: area
        description: The part of the site that it shuts down with.
      - name: functional_location
        description: Its code in the maintenance system.
      - name: load_frequency_hz
        description: '{{ doc("load_frequency_hz") }}'
      - name: percent_fines
        description: Fines over all kept tonnes in the log. NULL if no product is named.
      - name: movements_kept
        description: Movements over it that count.
      - name: tonnes_kept
        description: Their tonnes.
      - name: movements_dropped
        description: Movements over it that are left out for their duration or rate.
      - name: tonnes_dropped
        description: Their tonnes.

  - name: shutdowns
    description: One row per conveyor and planned shutdown, past or to come.
    data_tests:
      - primary_key:
          arguments: {columns: [conveyor_id, start_date]}
    columns:
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: start_date
        description: Its first day.
      - name: name
        description: What people call it.

  - name: production_plans
    description: >
      One row per conveyor and planned period. Each day belongs to the newest file that covers it,
      and periods that overlap within a file add up.
    columns:
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: start_date
        description: The period's first day.
      - name: end_date
        description: The period's last day.
      - name: tonnes
        description: Tonnes planned, in proportion where a newer plan took part of the period.
