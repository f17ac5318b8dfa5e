-- The rows that ingest contributes to data_issues.
with standing_dates as (
    select
        file_id,
        upper(conveyor_id) as conveyor_key,
        count(distinct test_date) as n_dates
    from raw.surveys
    where superseded is null
    group by all
)

select
    'refused_file' as kind,
    'error' as severity,
    file,
    reason as message,
    if(
        in_inbox,
        'Correct the file or site.toml, or take the file out of the inbox.',
        'Its rows no longer count. Correct site.toml, or withdraw it with `beltwise forget`.'
    ) as action
from ingested_files
where status = 'refused'

union all by name
select
    if(status = 'waiting', 'still_being_copied', 'unknown_folder') as kind,
    if(status = 'waiting', 'note', 'warning') as severity,
    path as file,
    reason as message,
    if(
        status = 'waiting',
        'None: the next run reads it.',
        'Move it into the folder of its kind, or out of the inbox.'
    ) as action
from raw.unopened_files
where status != 'refused'

union all by name
select
    'rejected_rows' as kind,
    'error' as severity,
    file,
    first(place order by sheet, line, cell) as location,
    format(
        '{}: {:,} row{} could not be read. {}{}: {}',
        file,
        count(*),
        if(count(*) = 1, '', 's'),
        if(count(*) = 1, 'At ', 'The first is at '),
        location,
        first(reason order by sheet, line, cell)
    ) as message,
    'Correct the file and send it again. The table rejected_rows lists each row.' as action
from (
    select
        *,
        concat_ws(', ', 'sheet ' || sheet, coalesce('cell ' || cell, 'line ' || line)) as place
    from rejected_rows
) as placed
group by file

union all by name
select
    warnings.kind,
    'warning' as severity,
    files.file,
    warnings.location,
    warnings.message,
    'Check that the file was read as meant: `beltwise check` shows how.' as action
from raw.reading_warnings as warnings
inner join raw.table_file_accounts as files using (file_id)
where files.status = 'loaded'

-- A correction under the same name needs no comment. One under another name was inferred.
union all by name
select
    'survey_replaced' as kind,
    'note' as severity,
    min(surveys.conveyor_id) as conveyor_id,
    older.path as file,
    format(
        '{} is taken as a corrected copy of {}, and replaces its readings of {}.',
        newer.path,
        older.path,
        string_agg(distinct surveys.test_date::varchar, ', ' order by surveys.test_date::varchar)
    ) as message,
    'If they are of different places on the belt, give each file a section.' as action
from raw.surveys
inner join raw.files as older on surveys.file_id = older.file_id
inner join raw.files as newer on surveys.superseded_by = newer.file_id
where surveys.superseded = 'replaced' and older.path not in (newer.first_path, newer.path)
group by older.path, newer.path

-- Saving a short extract over a workbook is an easy slip, and would otherwise pass unseen.
union all by name
select
    'surveys_withdrawn' as kind,
    'note' as severity,
    min(surveys.conveyor_id) as conveyor_id,
    older.path as file,
    format(
        '{} was saved over by a version with fewer surveys of {}: {}, where it had {}.',
        older.path, min(surveys.conveyor_id), min(given.n_dates), count(distinct surveys.test_date)
    ) as message,
    'If the others still hold, send them again under another name.' as action
from raw.surveys
inner join raw.files as older on surveys.file_id = older.file_id
inner join standing_dates as given
    on surveys.superseded_by = given.file_id and upper(surveys.conveyor_id) = given.conveyor_key
group by older.file_id, older.path, given.file_id, given.conveyor_key
having count(distinct surveys.test_date) > min(given.n_dates)

order by all;
