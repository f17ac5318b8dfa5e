-- One row per idler in watch or alarm: its last 120 recordings and its spectra, in mg.
with flagged as (
    select * from idler_status
    where state in ('alarm', 'watch')
),

trends as (
    select
        flagged.idler_id,
        max_by(
            {
                'at': features.recorded_at::varchar,
                'state': scores.state,
                'overall': round(features.rms_g::double * 1000, 2),
                'envelope': round(features.envelope_rms_g::double * 1000, 2)
            },
            (features.recorded_at_utc, features.recording_id),
            120
        ) as trend
    from flagged
    inner join idler_features as features on upper(flagged.idler_id) = upper(features.idler_id)
    inner join idler_scores as scores on features.recording_id = scores.recording_id
    group by flagged.idler_id
),

spectra as (
    select
        idler_id,
        list({
            'kind': kind,
            'hz': [round(line::double, 2) for line in frequency_hz],
            'now': [round(line::double * 1000, 3) for line in amplitude_g],
            'before': [round(line::double * 1000, 3) for line in baseline_g],
            'marks': {
                'Roll': roll_hz,
                'Cage': cage_hz,
                'Outer race': outer_race_hz,
                'Inner race': inner_race_hz,
                'Ball': ball_hz
            }
        } order by kind) as spectra
    from idler_spectra
    group by idler_id
)

select
    idler_id,
    trends.trend,
    spectra.spectra
from flagged
left join trends using (idler_id)
left join spectra using (idler_id)
