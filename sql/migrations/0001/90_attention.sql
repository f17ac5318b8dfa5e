create view attention as
select
    'stale' as topic,
    row_number() over (order by step) as priority,
    step as subject,
    'Its tables are stale: ' || any_value(reason) as message,
    null::varchar as event_kind,
    null::varchar as event_key
from table_freshness
where is_stale
group by step
union all
select
    'belt' as topic,
    forecasts.priority,
    forecasts.conveyor_id as subject,
    concat_ws(' ', forecasts.attention, plans.advice) as message,
    case when plans.order_by_date <= plans.as_of then 'order_due' end as event_kind,
    forecasts.belt_id as event_key
from belt_forecasts as forecasts
inner join replacement_plan as plans on forecasts.belt_id = plans.belt_id
where forecasts.needs_attention or plans.order_by_date <= plans.as_of
union all
select
    'survey' as topic,
    row_number() over (order by next_survey_date, replace_by_date, conveyor_id) as priority,
    conveyor_id as subject,
    'Survey at the next stop.' as message,
    null as event_kind,
    null as event_key
from replacement_plan
where next_survey_date <= as_of
union all
select
    case when state in ('alarm', 'watch') then state else 'silent' end as topic,
    walking_order as priority,
    idler_id as subject,
    reason as message,
    case when state = 'alarm' then 'new_alarm' end as event_kind,
    concat_ws('@', idler_id, raised_at) as event_key
from idler_status
where state in ('alarm', 'watch') or is_silent
union all
select
    case when status = 'refused' then 'refused' else 'rejected' end as topic,
    row_number() over (order by file) as priority,
    file as subject,
    case
        when status = 'refused' then reason
        else rows_rejected || ' of its rows could not be read; see rejected_rows.'
    end as message,
    case when status = 'refused' then 'refused_file' end as event_kind,
    concat_ws('@', file, content_hash) as event_key
from ingested_files
where in_inbox and (status = 'refused' or (status = 'loaded' and rows_rejected > 0))
union all
select
    'data' as topic,
    row_number() over (order by severity, kind) as priority,
    kind as subject,
    count(*) || ' in data_issues, such as: ' || min(message) as message,
    null as event_kind,
    null as event_key
from data_issues
where severity != 'note' and kind not in ('refused_file', 'rejected_rows')
group by severity, kind;

comment on view attention is
'One row per thing that needs attention, as `beltwise status` lists it.';
comment on column attention.topic is
'stale, belt, survey, alarm, watch, silent, refused, rejected or data.';
comment on column attention.priority is 'Its place within the topic; lowest first.';
comment on column attention.subject is 'The step, conveyor, idler, file or kind of data issue.';
comment on column attention.message is 'What is wrong, or what to do.';
comment on column attention.event_kind is 'The kind of notification that it causes, if any.';
comment on column attention.event_key is 'What makes it the same event from night to night.';
