"""Known idlers and awkward text for the report's tests."""

MARKUP = '=1+1</script><img src=x onerror="window.ran=1"><a href="x">&amp;<b>'

# On the first conveyor, ten frames of which the fourth is in alarm and the ninth in watch.
PLANTED_IDLERS = """
    delete from idler_status;
    delete from idler_spectra;
    insert into idler_status by name
    select
        'I' || n as idler_id, (select min(conveyor_id) from conveyors) as conveyor_id,
        n::varchar as frame, n as walking_order, 'FL-' || n as functional_location,
        case n when 4 then 'alarm' when 9 then 'watch' else 'normal' end as state,
        'Reason ' || n as reason, as_of - 2 as since, if(n in (4, 9), as_of - 5, null) as raised_at,
        as_of as last_recorded_at, 30 as n_recordings, false as is_silent
    from site_info, range(1, 11) as frames (n);
    insert into idler_spectra by name
    select
        'I4' as idler_id, 0 as recording_id, now() as recorded_at, kind,
        [10, 30, 90] as frequency_hz, [0.001, 0.02, 0.001] as amplitude_g, 30 as outer_race_hz
    from unnest(['spectrum', 'envelope']) as kinds (kind);
"""
