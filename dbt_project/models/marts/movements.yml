models:
  - name: conveyor_throughput
    description: One row per conveyor and day on which a kept movement over it starts.
    columns:
      - name: conveyor_id
        description: '{{ doc("conveyor_id") }}'
      - name: date
        description: The day, in site time.
      - name: tonnes
        description: All tonnes of the movements that start on it.

  - name: excluded_movements
    description: One row per movement that is left out for its duration or rate.
    columns:
      - name: movement_id
        description: Its id, if the log has one.
      - name: start_time
        description: When it began, in site time.
      - name: end_time
        description: When it ended, in site time.
      - name: tonnes
        description: Mass moved.
      - name: rate_t_h
        description: Tonnes an hour. NULL for no duration.
      - name: equipment_ids
        description: Its route, joined by commas.
      - name: product
        description: What was moved.
      - name: excluded_reason
        description: duration_not_positive, too_slow or too_fast.
      - name: source_file
        description: '{{ doc("source_file") }}'
      - name: source_sheet
        description: '{{ doc("source_sheet") }}'
      - name: source_line
        description: '{{ doc("source_line") }}'

  - name: movement_log
    description: One row for the span of the kept movements, or none without any.
    columns:
      - name: first_date
        description: The day on which the first starts.
      - name: last_date
        description: The day on which the last starts.

  - name: movement_log_gaps
    description: One row per hole in the whole site's movement log.
    columns:
      - name: start_date
        description: Its first day without a movement.
      - name: end_date
        description: Its last day without a movement.
      - name: n_days
        description: Its length.
