-- Split `readings` into surveys. A position given again for one date starts another pass.
create or replace temp table numbered as
with passes as (
    select
        *,
        row_number() over (
            partition by
                file_id, source_sheet, upper(conveyor_id), install_date, test_date,
                upper(section), position_mm
            order by row_order
        ) as pass_number
    from readings
)

select
    *,
    dense_rank() over (
        partition by file_id
        order by
            source_sheet, upper(conveyor_id), install_date, upper(section), pass_number, test_date
    ) as survey_number
from passes;

insert into raw.surveys by name
select
    file_id,
    survey_number,
    source_sheet,
    min(conveyor_id) as conveyor_id,
    install_date,
    test_date,
    min(section) as stated_section,
    pass_number,
    count(*) as n_readings
from numbered
group by all;

insert into raw.thickness by name
select
    file_id,
    source_sheet,
    source_line,
    source_cell,
    survey_number,
    position_mm,
    thickness_mm,
    is_bound,
    measure
from numbered;

drop table numbered;
