select
    (select max(last_date) from movement_log) as last_movement_date,
    (select max(test_date) from belt_tests) as last_survey_date
