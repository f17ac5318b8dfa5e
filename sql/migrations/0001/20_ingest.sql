-- One row per distinct content that has lain in a kind's folder.
create table raw.files (
    file_id integer not null,
    kind varchar not null,
    content_hash varchar not null,
    -- The name it arrived under, and the name it has gone by since the last rename.
    first_path varchar not null,
    path varchar not null,
    size_bytes bigint not null,
    -- These two order the versions of a fact.
    modified_ns bigint not null,
    arrival integer not null,
    arrived_at timestamp not null,
    -- waiting, loaded, refused or forgotten.
    status varchar not null default 'waiting',
    reason varchar,
    notes varchar,
    settings_key varchar,
    rows_read bigint not null default 0,
    rows_rejected bigint not null default 0,
    rows_superseded bigint not null default 0,
    was_ever_loaded boolean not null default false,
    -- False from a change to the file until its kind's rows have been marked `superseded` again.
    is_reconciled boolean not null default false
);

create view raw.loaded_files as
select
    file_id,
    kind,
    first_path,
    path,
    arrived_at,
    is_reconciled,
    row_number() over (order by modified_ns, arrival) as recency
from raw.files
where status = 'loaded';

-- Each file that was saved over, and the next one under its name.
create view raw.overwrites as
with names as (
    select
        file_id,
        kind,
        path,
        recency,
        unnest(list_distinct([first_path, path])) as name
    from raw.loaded_files
)

select
    file_id as old_file_id,
    lead(file_id) over (partition by kind, name order by recency) as new_file_id
from names
qualify name = path and new_file_id is not null;

-- The inbox as last seen, so that a file whose size and times stand is not hashed again.
create table raw.inbox (
    path varchar not null,
    kind varchar not null,
    size_bytes bigint not null,
    modified_ns bigint not null,
    changed_ns bigint not null,
    content_hash varchar not null
);

-- What lies in the inbox but was not opened: waiting, refused, or ignored as not being a table.
create table raw.unopened_files (
    path varchar not null,
    kind varchar,
    status varchar not null,
    reason varchar not null
);

create table raw.reading_warnings (
    file_id integer not null,
    kind varchar not null,
    location varchar,
    message varchar not null
);

create table raw.rejected_rows (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    source_cell varchar,
    column_name varchar,
    value varchar,
    reason varchar not null
);

-- In the tables of rows, `superseded` is NULL while the row stands, else 'duplicate' or 'replaced'.
create table raw.conveyors (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    conveyor_id varchar not null,
    belt_width_mm double,
    equipment_ids varchar,
    duty varchar,
    belt_length_m double,
    belt_speed_m_s double,
    belt_strength_kn_m double,
    drop_height_m double,
    top_cover_mm double,
    min_cover_mm double,
    lead_time_days double,
    area varchar,
    functional_location varchar,
    belt_thickness_mm double,
    superseded varchar
);

create table raw.movements ( -- noqa: PRS
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    -- Ids hardly compress, and trying takes half the time of writing the table.
    movement_id varchar using compression uncompressed,
    start_time_utc timestamp not null,
    end_time_utc timestamp not null,
    -- Site time is worked out once, here, and not for millions of rows every night.
    start_time timestamp not null,
    end_time timestamp not null,
    tonnes double not null,
    equipment_ids varchar not null,
    product varchar,
    superseded varchar
);

create table raw.thickness (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    source_cell varchar,
    -- Counts the file's surveys: the readings of one belt, section and date on one sheet.
    survey_number integer not null,
    position_mm double not null,
    thickness_mm double not null,
    is_bound boolean not null,
    -- What the number is: cover, wear or total.
    measure varchar not null
);

create table raw.surveys (
    file_id integer not null,
    survey_number integer not null,
    source_sheet varchar,
    conveyor_id varchar not null,
    install_date date not null,
    test_date date not null,
    stated_section varchar,
    -- 2 and up where a sheet gives the same positions again for the same date.
    pass_number integer not null,
    n_readings integer not null,
    section varchar,
    superseded varchar,
    superseded_by integer
);

create table raw.belts (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    conveyor_id varchar not null,
    install_date date not null,
    section varchar,
    top_cover_mm double,
    removal_date date,
    removal_reason varchar,
    belt_thickness_mm double,
    superseded varchar
);

create table raw.shutdowns (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    start_date date not null,
    name varchar,
    conveyor_id varchar,
    area varchar,
    superseded varchar
);

create table raw.plans (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    conveyor_id varchar not null,
    start_date date not null,
    end_date date not null,
    tonnes double not null,
    superseded varchar
);

create table raw.idlers (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    idler_id varchar not null,
    conveyor_id varchar,
    frame varchar,
    roll_diameter_mm double,
    bearing varchar,
    functional_location varchar,
    superseded varchar
);

create table raw.inspections (
    file_id integer not null,
    source_sheet varchar,
    source_line bigint,
    idler_id varchar not null,
    date date not null,
    action varchar not null,
    failure_mode varchar,
    severity varchar,
    side varchar,
    superseded varchar
);

-- A register may be spread over files, so each column takes the newest value that is given.
create view raw.current_conveyors as
with listed as (
    select
        conveyors.*,
        upper(conveyors.conveyor_id) as conveyor_key,
        row_number() over (
            order by files.recency, conveyors.source_sheet, conveyors.source_line
        ) as recency
    from raw.conveyors
    inner join raw.loaded_files as files on conveyors.file_id = files.file_id
    where conveyors.superseded is null
)

select
    conveyor_key,
    arg_max(conveyor_id, recency) as conveyor_id,
    arg_max(belt_width_mm, recency) as belt_width_mm,
    coalesce(arg_max(nullif(equipment_ids, ''), recency), conveyor_key) as equipment_ids,
    arg_max(duty, recency) as duty,
    arg_max(belt_length_m, recency) as belt_length_m,
    arg_max(belt_speed_m_s, recency) as belt_speed_m_s,
    arg_max(belt_strength_kn_m, recency) as belt_strength_kn_m,
    arg_max(drop_height_m, recency) as drop_height_m,
    arg_max(top_cover_mm, recency) as top_cover_mm,
    arg_max(min_cover_mm, recency) as min_cover_mm,
    arg_max(lead_time_days, recency) as lead_time_days,
    arg_max(belt_thickness_mm, recency) as belt_thickness_mm,
    arg_max(area, recency) as area,
    arg_max(functional_location, recency) as functional_location
from listed
group by conveyor_key;

create view raw.current_idlers as
with listed as (
    select
        idlers.*,
        upper(idlers.idler_id) as idler_key,
        row_number() over (
            order by files.recency, idlers.source_sheet, idlers.source_line
        ) as recency
    from raw.idlers
    inner join raw.loaded_files as files on idlers.file_id = files.file_id
    where idlers.superseded is null
)

select
    idler_key,
    arg_max(idler_id, recency) as idler_id,
    arg_max(upper(conveyor_id), recency) as conveyor_key,
    arg_max(conveyor_id, recency) as conveyor_id,
    arg_max(frame, recency) as frame,
    arg_max(roll_diameter_mm, recency) as roll_diameter_mm,
    arg_max(bearing, recency) as bearing,
    arg_max(functional_location, recency) as functional_location
from listed
group by idler_key;

create view raw.current_inspections as
select
    upper(idler_id) as idler_key,
    idler_id,
    date,
    action,
    failure_mode,
    severity,
    side
from raw.inspections
where superseded is null;

-- One row: the as-of date and settings for dbt. Passed as vars they would force a full parse.
create table raw.transform_settings (
    as_of date not null,
    min_rate_t_h double not null,
    max_rate_t_h double not null,
    test_hour integer not null,
    log_end_grace_days double not null,
    log_gap_days integer not null,
    edge_margin_mm double not null,
    min_test_dates integer not null,
    cover_tolerance_mm double not null,
    max_thickness_mm double not null,
    fines_pattern varchar not null
);

create table raw.duty_groups (
    duty varchar not null,
    duty_group varchar not null
);

-- What dbt's rules left out of each file.
create table private.excluded_rows (
    file_id integer not null,
    rows_excluded bigint not null
);
