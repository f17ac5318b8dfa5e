select * from marts.work.register_findings
union all by name
select * from marts.work.movement_findings
union all by name
select * from marts.work.survey_findings
order by all;
