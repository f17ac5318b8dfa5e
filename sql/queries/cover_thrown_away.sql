-- How long did removed belts last, and how much cover had they at their last survey?
select
    belts.conveyor_id,
    belts.install_date,
    belts.removal_date,
    belts.removal_reason,
    belts.removal_date - belts.install_date as days_in_service,
    max(tests.test_date) as last_survey_date,
    round(arg_max(tests.min_thickness_mm, tests.test_date), 1) as last_lowest_mm
from belts
left join belt_tests as tests using (belt_id)
where not belts.in_service
group by all
order by last_lowest_mm desc, belts.conveyor_id asc, belts.install_date asc
