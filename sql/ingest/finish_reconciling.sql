-- `superseded_rows` has the counts for the files of one kind.
update raw.files
set
    rows_superseded = coalesce((
        select counts.n_rows from superseded_rows as counts
        where counts.file_id = files.file_id
    ), 0),
    was_ever_loaded = was_ever_loaded or status = 'loaded',
    is_reconciled = true
where kind = getvariable('kind');
