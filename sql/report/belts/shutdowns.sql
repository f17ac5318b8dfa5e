select * from shutdowns
where start_date >= (select as_of from site_info)
order by start_date
