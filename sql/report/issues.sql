-- One row per finding, the most serious first.
select * from data_issues
order by list_position(['error', 'warning', 'note'], severity), kind, conveyor_id, file, message
