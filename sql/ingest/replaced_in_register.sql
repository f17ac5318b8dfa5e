-- The rows of `register` that were saved over. A name reused for quite other ids replaces nothing,
-- and an id that is missing from a version with unreadable rows may be in one of those.
with later_versions as (
    select
        older.file_id as old_file_id,
        newer.file_id as new_file_id,
        files.rows_rejected
    from raw.loaded_files as older
    inner join raw.loaded_files as newer
        on older.path in (newer.first_path, newer.path) and older.recency < newer.recency
    inner join raw.files on newer.file_id = files.file_id
    where older.file_id in (select register.file_id from register)
    -- The first clean version settles every row, so there is no need to look past it.
    qualify coalesce(
        newer.recency
        <= min(newer.recency) filter (files.rows_rejected = 0) over (partition by older.file_id),
        true
    )
),

compared as (
    select
        older.row_id,
        later_versions.rows_rejected,
        newer.row_id is not null as is_listed,
        bool_or(is_listed) over (partition by older.file_id, later_versions.new_file_id)
            as is_resent
    from register as older
    inner join later_versions on older.file_id = later_versions.old_file_id
    left join register as newer
        on later_versions.new_file_id = newer.file_id and older.id_key = newer.id_key
)

select row_id from compared
where is_listed or (is_resent and rows_rejected = 0)
