-- $1 is a batch or its folder.
-- Every version under that name, and every copy of one.
create or replace temporary table forgotten as
with named as (
    select
        batch_id,
        sha256
    from raw.batches
    where file = $1 or parse_dirpath(file, 'forward_slash') = $1
)

select
    batch_id,
    if(status = 'forgotten', 0, rows_read) as rows_read
from raw.batches
where
    batch_id in (select named.batch_id from named)
    or sha256 in (select named.sha256 from named)
