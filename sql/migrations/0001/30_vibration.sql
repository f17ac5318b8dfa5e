-- One row per manifest or Parquet batch. One that was saved over stays while it has rows.
create table raw.batches (
    batch_id integer not null,
    file varchar not null,
    is_latest boolean not null default true,
    -- ingested, refused or forgotten. A refused version leaves the rows of the last good one.
    status varchar not null,
    message varchar,
    -- Changes with the size or times of any of its files. NULL to look again on every run.
    stamp varchar,
    settings_key varchar,
    -- The manifest, or the Parquet file less its samples, to read again under other settings.
    listing blob,
    sha256 varchar,
    size_bytes bigint,
    modified_ns bigint,
    rows_read bigint not null default 0,
    ingested_at timestamp not null,
    in_inbox boolean not null default true
);

create table raw.batch_rows (
    batch_id integer not null,
    line bigint not null,
    file varchar not null,
    channel varchar,
    idler_id varchar not null,
    recorded_at_utc timestamp not null,
    recorded_at timestamp not null,
    rpm double,
    failure_mode varchar,
    severity varchar,
    side varchar,
    specimen varchar,
    -- Hashes where the signal lies in its batch and how to read it; source_key adds which file.
    place_key bigint not null,
    source_key bigint not null,
    signal_id bigint,
    problem varchar
);

create table raw.batch_rejects (
    batch_id integer not null,
    source_line bigint,
    column_name varchar,
    value varchar,
    reason varchar not null
);

-- What reading a signal gave, kept until the batch that lists it is committed.
create table raw.extracted (
    source_key bigint not null,
    signal_id bigint,
    problem varchar
);

-- One row per distinct waveform.
create table raw.signals ( -- noqa: PRS
    signal_id bigint not null,
    sample_rate_hz double not null,
    n_samples integer not null,
    mean_g float,
    rms_g float,
    peak_g float,
    velocity_rms_mm_s float,
    envelope_rms_g float,
    kurtosis float,
    crest_factor float,
    tone_hz float,
    tone_db float,
    clipped_fraction float,
    flat_fraction float,
    e1 double,
    e2 double,
    e3 double,
    e4 double,
    e5 double,
    e6 double,
    e7 double,
    e8 double,
    e9 double,
    e10 double,
    e11 double,
    e12 double,
    e13 double,
    e14 double,
    e15 double,
    e16 double,
    -- These are packed already, and trying to compress them would triple the time to commit.
    band_rms_g blob not null using compression uncompressed,
    spectrum blob not null using compression uncompressed,
    envelope_spectrum blob not null using compression uncompressed,
    signature blob not null using compression uncompressed
);

-- One row per recording, however many batches list it.
create table raw.recordings (
    recording_id bigint not null,
    signal_id bigint not null,
    batch_id integer not null,
    line bigint not null,
    file varchar not null,
    channel varchar,
    idler_key varchar not null,
    idler_id varchar not null,
    -- Numbers an idler's recordings of one instant, such as its three axes.
    point integer not null,
    recorded_at_utc timestamp not null,
    recorded_at timestamp not null,
    rpm double,
    failure_mode varchar,
    severity varchar,
    side varchar,
    specimen varchar
);

create table private.vibration_window as
select
    date '9999-01-01' as as_of,
    date '0001-01-01' as published_from;

create table private.history_months (
    table_name varchar not null,
    first_day date not null,
    checksum varchar not null,
    primary key (table_name, first_day)
);

create view raw.vibration_rejected as
with rejects as (
    select
        batch_id,
        source_line,
        column_name,
        value,
        reason
    from raw.batch_rejects
    union all
    select
        batch_id,
        line as source_line,
        'file' as column_name,
        file as value,
        problem as reason
    from raw.batch_rows
    where problem is not null
)

select
    batches.file,
    rejects.*
from rejects
inner join raw.batches on rejects.batch_id = batches.batch_id
where batches.is_latest;

create view raw.vibration_files as
with rejects as (
    select
        batch_id,
        count(*) as rows_rejected
    from raw.vibration_rejected
    group by batch_id
)

select
    batches.batch_id,
    batches.file,
    batches.status,
    batches.message,
    batches.sha256,
    batches.size_bytes,
    batches.rows_read,
    batches.ingested_at,
    batches.in_inbox,
    coalesce(rejects.rows_rejected, 0) as rows_rejected
from raw.batches
left join rejects on batches.batch_id = rejects.batch_id;

create view private.idler_register as
select
    idlers.idler_key,
    idlers.idler_id,
    idlers.conveyor_key,
    idlers.frame,
    idlers.roll_diameter_mm,
    idlers.bearing,
    idlers.functional_location,
    coalesce(conveyors.conveyor_id, idlers.conveyor_id) as conveyor_id,
    60000 * conveyors.belt_speed_m_s / (pi() * nullif(idlers.roll_diameter_mm, 0)) as roll_rpm
from raw.current_idlers as idlers
left join raw.current_conveyors as conveyors on idlers.conveyor_key = conveyors.conveyor_key;

-- Every recording up to the as-of date. Join raw.signals on signal_id for its features.
create view private.recordings as
select
    recordings.* exclude (idler_id, rpm),
    batches.file as batch,
    register.conveyor_id,
    register.bearing,
    recordings.rpm as listed_rpm,
    coalesce(register.conveyor_key, '') as conveyor_key,
    coalesce(register.idler_id, recordings.idler_id) as idler_id,
    coalesce(recordings.rpm, register.roll_rpm) as rpm
from raw.recordings
inner join raw.batches on recordings.batch_id = batches.batch_id
left join private.idler_register as register on recordings.idler_key = register.idler_key
where recordings.recorded_at < (select span.as_of + 1 from private.vibration_window as span);

create view private.recording_features as
select
    recordings.*,
    signals.* exclude (signal_id)
from private.recordings
inner join raw.signals on recordings.signal_id = signals.signal_id;

create view private.all_idler_features as
select
    recording_id,
    file,
    batch,
    line,
    channel,
    idler_id,
    conveyor_id,
    recorded_at,
    recorded_at_utc,
    sample_rate_hz,
    n_samples,
    rpm,
    failure_mode,
    severity,
    side,
    specimen,
    rms_g,
    peak_g,
    velocity_rms_mm_s,
    envelope_rms_g,
    kurtosis,
    crest_factor,
    tone_hz,
    tone_db,
    clipped_fraction,
    flat_fraction,
    e1,
    e2,
    e3,
    e4,
    e5,
    e6,
    e7,
    e8,
    e9,
    e10,
    e11,
    e12,
    e13,
    e14,
    e15,
    e16
from private.recording_features;

create view idler_features as
select * from private.all_idler_features
where
    recorded_at >= (select span.published_from from private.vibration_window as span)
    or failure_mode is not null;
comment on view idler_features is
'One row per recent or labelled recording. Older months are in history/idler_features.';
comment on column idler_features.recording_id is
'Identifies the recording by its idler, time and samples.';
comment on column idler_features.file is
'The signal file as the manifest names it, or the Parquet batch.';
comment on column idler_features.batch is 'Its manifest or Parquet file, from the inbox down.';
comment on column idler_features.line is 'Its line or row there.';
comment on column idler_features.channel is 'The channel that the manifest names.';
comment on column idler_features.idler_id is 'The idler.';
comment on column idler_features.conveyor_id is 'Its conveyor, if it is registered.';
comment on column idler_features.recorded_at is 'When it was recorded, in site time.';
comment on column idler_features.recorded_at_utc is 'The same in UTC.';
comment on column idler_features.sample_rate_hz is 'Samples a second.';
comment on column idler_features.n_samples is 'Its length.';
comment on column idler_features.rpm is 'Roll speed: as listed, else from belt speed and diameter.';
comment on column idler_features.failure_mode is 'The manifest''s label, if any.';
comment on column idler_features.severity is 'The manifest''s label, if any.';
comment on column idler_features.side is 'The manifest''s label, if any.';
comment on column idler_features.specimen is 'The physical roller, if listed.';
comment on column idler_features.rms_g is 'RMS acceleration about the mean.';
comment on column idler_features.peak_g is 'The largest departure from the mean.';
comment on column idler_features.velocity_rms_mm_s is 'RMS velocity from 10 to 1,000 Hz.';
comment on column idler_features.envelope_rms_g is
'RMS in the high band, where bearing impacts ring.';
comment on column idler_features.kurtosis is '3 for Gaussian noise, more with impacts.';
comment on column idler_features.crest_factor is 'Peak over RMS.';
comment on column idler_features.tone_hz is 'The most prominent line of the envelope spectrum.';
comment on column idler_features.tone_db is
'Its height over the floor. Noise alone gives about 10.';
comment on column idler_features.clipped_fraction is
'The share of samples at the highest or lowest value.';
comment on column idler_features.flat_fraction is 'The share of samples equal to the one before.';
comment on column idler_features.e1 is 'Share of the energy in wavelet packet band 1 of 16.';
comment on column idler_features.e2 is 'Share of the energy in wavelet packet band 2 of 16.';
comment on column idler_features.e3 is 'Share of the energy in wavelet packet band 3 of 16.';
comment on column idler_features.e4 is 'Share of the energy in wavelet packet band 4 of 16.';
comment on column idler_features.e5 is 'Share of the energy in wavelet packet band 5 of 16.';
comment on column idler_features.e6 is 'Share of the energy in wavelet packet band 6 of 16.';
comment on column idler_features.e7 is 'Share of the energy in wavelet packet band 7 of 16.';
comment on column idler_features.e8 is 'Share of the energy in wavelet packet band 8 of 16.';
comment on column idler_features.e9 is 'Share of the energy in wavelet packet band 9 of 16.';
comment on column idler_features.e10 is 'Share of the energy in wavelet packet band 10 of 16.';
comment on column idler_features.e11 is 'Share of the energy in wavelet packet band 11 of 16.';
comment on column idler_features.e12 is 'Share of the energy in wavelet packet band 12 of 16.';
comment on column idler_features.e13 is 'Share of the energy in wavelet packet band 13 of 16.';
comment on column idler_features.e14 is 'Share of the energy in wavelet packet band 14 of 16.';
comment on column idler_features.e15 is 'Share of the energy in wavelet packet band 15 of 16.';
comment on column idler_features.e16 is 'Share of the energy in wavelet packet band 16 of 16.';

create view idlers as
select
    idler_id,
    conveyor_id,
    frame,
    roll_diameter_mm,
    bearing,
    functional_location,
    roll_rpm
from private.idler_register;
comment on view idlers is 'One row per registered idler.';
comment on column idlers.idler_id is 'The idler.';
comment on column idlers.conveyor_id is 'Its conveyor.';
comment on column idlers.frame is 'The frame that holds it.';
comment on column idlers.roll_diameter_mm is 'The roll''s diameter.';
comment on column idlers.bearing is 'The bearing''s designation.';
comment on column idlers.functional_location is 'Its place in the maintenance system.';
comment on column idlers.roll_rpm is 'Roll speed, from belt speed and diameter.';
