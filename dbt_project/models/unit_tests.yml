# The boundaries of the method. pytest runs these; a nightly build leaves them out.
unit_tests:
  - name: movements_at_the_limits_are_dropped
    model: stg_movements
    given:
      - input: source('raw', 'transform_settings')
        rows: &settings
          - as_of: 2024-12-31
            min_rate_t_h: 300
            max_rate_t_h: 15000
            test_hour: 12
            log_end_grace_days: 1
            log_gap_days: 7
            edge_margin_mm: 400
            min_test_dates: 3
            cover_tolerance_mm: 5
            max_thickness_mm: 60
      - input: source('raw', 'movements')
        format: csv
        rows: |
          movement_id,start_time,start_time_utc,end_time_utc,tonnes
          instant,2024-01-01 11:59:00,2024-01-01 00:00:00,2024-01-01 00:00:00,1000
          backwards,2024-01-01 12:00:00,2024-01-01 01:00:00,2024-01-01 00:00:00,-1000
          at 300,2024-01-01 12:00:00,2024-01-01 00:00:00,2024-01-01 00:07:00,35
          over 300,2024-01-01 12:00:00,2024-01-01 00:00:00,2024-01-01 00:07:00,35.1
          under 15000,2024-12-31 23:59:00,2024-01-01 00:00:00,2024-01-01 00:11:00,2749.9
          at 15000,2024-01-01 12:00:00,2024-01-01 00:00:00,2024-01-01 00:11:00,2750
          tomorrow,2025-01-01 00:00:00,2024-01-01 00:00:00,2024-01-01 01:00:00,1000
    expect:
      format: csv
      rows: |
        movement_id,is_before_test_hour,excluded_reason
        instant,true,duration_not_positive
        backwards,false,duration_not_positive
        at 300,false,too_slow
        over 300,false,
        under 15000,false,
        at 15000,false,too_fast
        tomorrow,true,after_as_of

  - name: a_route_counts_once_for_a_conveyor_and_only_by_whole_ids
    model: int_routes
    given:
      - input: ref('stg_movements')
        rows: [{equipment_ids: "CV01,CV01B"}, {equipment_ids: CV10}]
      - input: ref('stg_conveyors')
        rows:
          - {conveyor_number: 1, equipment_ids: "CV01,CV01B"}
          - {conveyor_number: 2, equipment_ids: CV1}
    expect:
      rows: [{route: "CV01,CV01B", conveyor_number: 1}]

  - name: tonnage_is_unknown_outside_the_log_and_across_its_holes
    model: belt_tests
    given:
      - input: source('raw', 'transform_settings')
        rows: *settings
      - input: ref('int_log_days')
        rows: [{last_end_time: "2024-09-01 12:00:00"}]
      - input: ref('movement_log_gaps')
        rows: [{start_date: 2024-06-10, end_date: 2024-06-20}]
      - input: ref('int_test_tonnage')
        format: csv
        rows: |
          belt_id,test_date,grams
          early,2024-01-01,0
          early,2024-02-01,1000000000000
          early,2024-03-01,1000000000000
          early,2024-04-01,3000000000000
          early,2024-05-01,3000000000000
          late,2024-06-01,1000000000000
          late,2024-07-01,2000000000000
          late,2024-09-02,5000000000000
          late,2024-09-03,5000000000000
    expect:
      format: csv
      rows: |
        belt_id,test_date,throughput_since_previous_mt,cumulative_mt,unknown_tonnage_reason
        early,2024-01-01,,,no_earlier_movement
        early,2024-02-01,,,no_tonnes_before_next_test
        early,2024-03-01,,0,
        early,2024-04-01,2,2,
        early,2024-05-01,0,2,
        late,2024-06-01,,,log_gap
        late,2024-07-01,,0,
        late,2024-09-02,3,3,
        late,2024-09-03,,,after_log_end

  - name: readings_at_the_margin_are_edge_readings
    model: int_readings
    given:
      - input: source('raw', 'transform_settings')
        rows: *settings
      - input: ref('int_surveys')
        rows: [{file_id: 1, survey_number: 1, belt_width_mm: 1800, top_cover_mm: 18}]
      - input: source('raw', 'thickness')
        format: csv
        rows: |
          file_id,survey_number,measure,position_mm,thickness_mm,is_bound
          1,1,cover,400,10,false
          1,1,cover,401,10,false
          1,1,cover,500,3,true
          1,1,cover,600,0,false
          1,1,cover,700,25,false
          1,1,cover,800,105,false
          1,1,wear,1399,2.5,false
          1,1,cover,1400,10,false
          1,1,cover,1801,10,false
    expect:
      format: csv
      rows: |
        position_mm,thickness_mm,excluded_reason,use_in_forecast
        400,10,edge,true
        401,10,,true
        500,3,bound,true
        600,0,zero,true
        700,25,,true
        800,105,impossible_thickness,false
        1399,15.5,,true
        1400,10,edge,true
        1801,10,position_off_belt,false

  - name: a_fit_needs_three_dates_and_an_unworn_position_has_no_r2
    model: int_fits
    given:
      - input: source('raw', 'transform_settings')
        rows: *settings
      - input: ref('belt_tests')
        format: csv
        rows: |
          belt_id,test_date,cumulative_mt
          A,2024-01-01,
          A,2024-01-08,0
          A,2024-01-15,1
      - input: ref('int_readings')
        format: csv
        rows: |
          belt_id,position_mm,test_date,thickness_mm
          A,500,2024-01-01,18
          A,500,2024-01-08,17.5
          A,500,2024-01-15,17
          A,600,2024-01-01,17.1
          A,600,2024-01-08,17.1
          A,600,2024-01-15,17.1
          A,700,2024-01-01,18
          A,700,2024-01-08,17
          A,700,2024-01-08,16
    expect:
      rows:
        - {position_mm: 500, basis: time, rate: 0.5, r2: 1, std_err: 0}
        - {position_mm: 600, basis: time, rate: 0, r2: null, std_err: 0}
