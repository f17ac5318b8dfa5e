create schema raw;

create table runs (
    run_id varchar not null,
    step varchar not null,
    as_of date not null,
    status varchar not null,
    started_at timestamp not null,
    duration_s double,
    summary varchar,
    error varchar,
    input_problems integer not null default 0,
    sequence_number integer not null
);
comment on table runs is 'One row per step of a run; a retried step keeps its last try.';
comment on column runs.run_id is 'The run: one command, or one run of the DAG.';
comment on column runs.step is 'ingest, transform, train, forecast, score or report.';
comment on column runs.as_of is 'The date after which the run ignored everything.';
comment on column runs.status is 'ok, skipped (too little data), failed, or blocked by a failure.';
comment on column runs.started_at is 'When the step started, in site time.';
comment on column runs.duration_s is 'How long it took. NULL if it was interrupted.';
comment on column runs.summary is 'What it did, or why it skipped. NULL if it wrote no tables.';
comment on column runs.error is 'Why it failed or was blocked.';
comment on column runs.input_problems is 'Files refused plus rows that could not be read.';
comment on column runs.sequence_number is 'The order in which steps started, across runs.';

create table table_freshness (
    table_name varchar not null,
    step varchar not null,
    as_of date,
    updated_at timestamp,
    is_stale boolean not null,
    reason varchar
);
comment on table table_freshness is 'One row per published table that a step writes.';
comment on column table_freshness.table_name is 'The table.';
comment on column table_freshness.step is 'The step that writes it.';
comment on column table_freshness.as_of is 'The as-of date of the run that last wrote it.';
comment on column table_freshness.updated_at is 'When it was last written, in site time.';
comment on column table_freshness.is_stale is 'Whether it lags the latest run.';
comment on column table_freshness.reason is 'Why it is stale.';

create table site_info (
    name varchar not null,
    timezone varchar not null,
    simulated boolean not null,
    as_of date,
    published_at timestamp not null,
    beltwise_version varchar not null,
    mlflow_url varchar not null
);
comment on table site_info is 'One row: the site and this copy of its warehouse.';
comment on column site_info.name is 'The name in site.toml, or the folder name.';
comment on column site_info.timezone is 'The zone of every time not marked UTC.';
comment on column site_info.simulated is 'Whether the data is simulated.';
comment on column site_info.as_of is 'The as-of date of the latest run.';
comment on column site_info.published_at is 'When this copy was published, in site time.';
comment on column site_info.beltwise_version is 'The release that published it.';
comment on column site_info.mlflow_url is 'Where the MLflow UI is expected.';

create table data_issues (
    step varchar,
    kind varchar not null,
    severity varchar not null,
    conveyor_id varchar,
    idler_id varchar,
    file varchar,
    location varchar,
    message varchar not null,
    action varchar
);
comment on table data_issues is 'One row per finding about the data that stands today.';
comment on column data_issues.step is 'The step that found it.';
comment on column data_issues.kind is 'A short code for the kind of finding.';
comment on column data_issues.severity is 'error, warning or note.';
comment on column data_issues.conveyor_id is 'The conveyor concerned, if any.';
comment on column data_issues.idler_id is 'The idler concerned, if any.';
comment on column data_issues.file is 'The file concerned, from the inbox down.';
comment on column data_issues.location is 'The sheet and cell, or the line.';
comment on column data_issues.message is 'What was found.';
comment on column data_issues.action is 'What to do about it.';

create table private.models (
    name varchar primary key,
    fingerprint varchar not null,
    version varchar not null,
    saved blob not null
);

-- Events that have been sent, for each destination.
create table private.notified (
    destination varchar not null,
    event_key varchar not null
);
