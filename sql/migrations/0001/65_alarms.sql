-- Recordings, with the day on which their idler was last replaced. An asof join would sort them.
create view private.alarm_inputs as
with replacements as (
    select
        idler_key,
        date as replaced_on,
        lead(date, 1, 'infinity') over (partition by idler_key order by date) as next_replaced_on
    from raw.current_inspections
    where action = 'replaced'
)

select
    recordings.*,
    replacements.replaced_on,
    hash(
        recordings.recording_id, recordings.point, recordings.recorded_at, recordings.listed_rpm,
        recordings.rpm, recordings.bearing, recordings.failure_mode, replacements.replaced_on
    ) as checksum
from private.recordings
left join replacements
    on
        recordings.idler_key = replacements.idler_key
        and recordings.recorded_at::date >= replacements.replaced_on
        and recordings.recorded_at::date < replacements.next_replaced_on;

-- One row per recording up to the as-of date.
create table private.alarm_states (
    recording_id bigint not null,
    conveyor_key varchar not null,
    idler_key varchar not null,
    -- An idler has a baseline for each of its points, sample rates and recording lengths.
    series_id bigint not null,
    recorded_at_utc timestamp not null,
    recorded_at timestamp not null,
    state varchar not null,
    since_utc timestamp not null,
    raised_at_utc timestamp,
    reason varchar not null,
    has_gone_quiet boolean not null,
    rise_db float,
    defect varchar
);

-- A conveyor's baselines after its recordings up to a time, and a checksum of those recordings.
create table private.alarm_checkpoints (
    conveyor_key varchar not null,
    through_utc timestamp not null,
    checksum hugeint not null,
    settings_key varchar not null,
    memory blob not null
);

create table idler_status (
    idler_id varchar not null,
    conveyor_id varchar,
    frame varchar,
    functional_location varchar,
    walking_order integer not null,
    state varchar not null,
    since timestamp,
    raised_at timestamp,
    reason varchar not null,
    recording_id bigint,
    rise_db double,
    defect varchar,
    last_recorded_at timestamp,
    n_recordings bigint not null,
    is_silent boolean not null
);
comment on table idler_status is 'One row per idler that is registered or has a recording.';
comment on column idler_status.idler_id is 'The idler.';
comment on column idler_status.conveyor_id is 'Its conveyor, if it is registered.';
comment on column idler_status.frame is 'The frame that holds it.';
comment on column idler_status.functional_location is 'Its place in the maintenance system.';
comment on column idler_status.walking_order is 'Its place in a walk by conveyor and frame.';
comment on column idler_status.state is
'learning, normal, watch, alarm or not_assessed. A stop or silence does not end watch or alarm.';
comment on column idler_status.since is 'When that state began, in site time.';
comment on column idler_status.raised_at is 'When it entered watch or alarm, whichever came first.';
comment on column idler_status.reason is 'Why, in words.';
comment on column idler_status.recording_id is 'The recording that the state rests on.';
comment on column idler_status.rise_db is 'In watch or alarm, the largest rise over its baseline.';
comment on column idler_status.defect is 'The part whose frequency the impacts match, if any.';
comment on column idler_status.last_recorded_at is 'Its latest recording, in site time.';
comment on column idler_status.n_recordings is 'How many it has.';
comment on column idler_status.is_silent is 'Whether its sensor is overdue or has never reported.';

create table idler_spectra (
    idler_id varchar not null,
    recording_id bigint not null,
    recorded_at timestamp not null,
    kind varchar not null,
    frequency_hz float[] not null,
    amplitude_g float[] not null,
    baseline_g float[],
    roll_hz double,
    outer_race_hz double,
    inner_race_hz double,
    ball_hz double,
    cage_hz double
);
comment on table idler_spectra is 'One row per idler in watch or alarm and kind of spectrum.';
comment on column idler_spectra.idler_id is 'The idler.';
comment on column idler_spectra.recording_id is 'The recording that its state rests on.';
comment on column idler_spectra.recorded_at is 'When that was made, in site time.';
comment on column idler_spectra.kind is 'spectrum, or envelope for the envelope spectrum.';
comment on column idler_spectra.frequency_hz is 'Each line''s frequency.';
comment on column idler_spectra.amplitude_g is 'Each line''s RMS.';
comment on column idler_spectra.baseline_g is
'The same in its first normal recording, if it has one.';
comment on column idler_spectra.roll_hz is 'Turns of the roll a second, if known.';
comment on column idler_spectra.outer_race_hz is 'The outer race defect frequency, if known.';
comment on column idler_spectra.inner_race_hz is 'The inner race defect frequency, if known.';
comment on column idler_spectra.ball_hz is 'Twice the ball spin frequency, if known.';
comment on column idler_spectra.cage_hz is
'The cage''s speed with the outer ring turning, if known.';
