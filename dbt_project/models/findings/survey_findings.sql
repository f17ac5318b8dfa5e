with explanations (kind, severity, problem, action) as (
    values
    (
        'unknown_conveyor', 'error', 'the conveyor is not in the register.',
        'Correct the id, or add the conveyor to the register. Its rows count from then on.'
    ),
    (
        'future_date', 'error', 'the test date is in the future.',
        'Correct the date, or date_order in site.toml.'
    ),
    (
        'before_install', 'error', 'the test date is before the install date.',
        'Correct whichever date is wrong.'
    ),
    (
        'new_thickness_unknown', 'error',
        'the sheet gives wear or total thickness, and the belt''s thickness when new is unknown.',
        'Give top_cover_mm, and for total thickness also belt_thickness_mm, in the register.'
    ),
    (
        'positions_not_mm', 'error',
        'the positions span under a tenth of the belt, so they are not millimetres.',
        'Put their unit in the header, or set reading.position_unit in site.toml.'
    ),
    (
        'thicker_than_new', 'error',
        'the survey is thicker than the cover when new. It is likely the total belt thickness.',
        'Say "total thickness" in the header, set reading.thickness_measure in site.toml, '
        || 'or give this belt''s own top_cover_mm in inbox/belts.'
    ),
    (
        'looks_like_inches', 'error', 'no reading is over 1.6, so they are likely inches.',
        'Put the unit in the header, or set reading.thickness_unit in site.toml.'
    ),
    (
        'looks_like_wear', 'error',
        'the readings start near zero and grow, so they are likely wear and not cover left.',
        'Say "wear" in the header, or set reading.thickness_measure in site.toml.'
    ),
    (
        'position_off_belt', 'warning', 'the position is beyond the belt''s edge.',
        'Correct the position, or belt_width_mm in the register.'
    ),
    (
        'impossible_thickness', 'warning',
        'the belt cannot have that thickness. A decimal point or a sign is likely misplaced.',
        'Correct the reading and send the file again.'
    ),
    (
        'zero', 'warning', '0 may mean no reading, or a cover worn through.',
        'Look at the belt. If there was no reading, leave the cell blank.'
    ),
    (
        'bound', 'note', 'the reading is only a limit. The forecast still heeds it.',
        'None, unless the measured value is known.'
    ),
    (
        'duplicate', 'note', 'the survey repeats another, reading for reading.',
        'None, unless it was meant to be of another section.'
    )
),

left_out as (
    select
        excluded_reason as kind,
        source_file as file,
        min(conveyor_id) as conveyor_id,
        install_date,
        count(*) as n_readings,
        min({
            'date': test_date,
            'position': position_mm,
            'mm': thickness_mm,
            'location': {{ location('source_sheet', 'source_line', 'source_cell') }}
        }) as example
    from {{ ref('int_readings') }}
    where excluded_reason != 'edge'
    group by excluded_reason, source_file, upper(conveyor_id), install_date
),

belts as (
    select
        *,
        greatest(last_test_date, removal_date) as last_seen_date
    from {{ ref('int_belts') }}
)

select
    explanations.kind,
    explanations.severity,
    left_out.conveyor_id,
    left_out.file,
    left_out.example.location,
    concat(
        format('{}, installed {}: ', left_out.conveyor_id, left_out.install_date),
        if(
            left_out.n_readings = 1,
            'a reading is left out of the rates (',
            format('{:,} readings are left out of the rates (the first: ', left_out.n_readings)
        ),
        format('{:g} ', left_out.example.mm),
        format('at {:g} mm on {}): ', left_out.example.position, left_out.example.date),
        explanations.problem,
        if(kind = 'unknown_conveyor', {{ nearest_conveyor('left_out.conveyor_id') }}, '')
    ) as message,
    explanations.action
from left_out
inner join explanations using (kind)

union all by name
select
    'overlapping_belts' as kind,
    'warning' as severity,
    conveyor_id,
    format(
        '{}: the belt installed {} overlaps the one installed {}: it was {} on {}.',
        conveyor_id, install_date, replaced_date,
        if(last_seen_date = last_test_date, 'surveyed', 'removed'), last_seen_date
    ) as message,
    'Correct the install date. If only a segment was replaced, list its section in inbox/belts.'
        as action
from belts
where last_seen_date > replaced_date

union all by name
select
    'surveyed_after_removal' as kind,
    'warning' as severity,
    conveyor_id,
    format(
        '{}: the belt installed {} was removed on {}, yet surveyed on {}.',
        conveyor_id, install_date, removal_date, last_test_date
    ) as message,
    'Correct the removal date, or the install date on the survey.' as action
from belts
where last_test_date > removal_date
