-- All that the dbt project depends on in the store. The as-of date matters only through which
-- dates it has passed, so a night without news needs no build.
with dates as (
    select start_time::date as date from raw.movements
    union all
    select test_date from raw.surveys
    union all
    select unnest([install_date, removal_date]) from raw.belts
)

select
    (
        select list((file_id, content_hash, path, settings_key) order by modified_ns, arrival)
        from raw.files
        where status = 'loaded' and kind not in ('idlers', 'inspections')
    )::varchar as files,
    (
        select max(dates.date) from dates, raw.transform_settings as settings
        where dates.date <= settings.as_of
    ) as last_date_passed;
