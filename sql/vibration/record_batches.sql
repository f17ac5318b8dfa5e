update raw.batches
set is_latest = false, in_inbox = false
where batch_id in (
    select versions.previous_id from versions
    where versions.previous_id != versions.batch_id
);

update raw.batches
set
    file = versions.file,
    status = versions.status,
    message = versions.message,
    stamp = versions.stamp,
    settings_key = versions.settings_key,
    listing = coalesce(versions.listing, batches.listing),
    sha256 = coalesce(versions.sha256, batches.sha256),
    size_bytes = coalesce(versions.size_bytes, batches.size_bytes),
    rows_read = coalesce(versions.rows_read, batches.rows_read),
    in_inbox = batches.in_inbox or batches.file != versions.file
from versions
where batches.batch_id = versions.batch_id;

insert into raw.batches by name
select
    versions.* exclude (previous_id, rows_read),
    coalesce(versions.rows_read, 0) as rows_read,
    now()::timestamp as ingested_at
from versions
anti join raw.batches on versions.batch_id = batches.batch_id;
