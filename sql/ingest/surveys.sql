-- Every survey, oldest file first, in the order of Survey's fields.
with contents as (
    select
        file_id,
        survey_number,
        min(thickness_mm) = max(thickness_mm) as is_flat,
        list(hash(position_mm, thickness_mm, is_bound)) as reading_hashes
    from raw.thickness
    group by all
)

select
    surveys.file_id,
    surveys.survey_number,
    files.first_path,
    files.path,
    surveys.source_sheet,
    upper(surveys.conveyor_id) as conveyor_key,
    surveys.install_date,
    surveys.test_date,
    surveys.stated_section,
    surveys.pass_number,
    contents.is_flat,
    contents.reading_hashes
from raw.surveys
inner join contents using (file_id, survey_number)
inner join raw.loaded_files as files using (file_id)
order by files.recency, surveys.survey_number;
