-- A register saved over is replaced whole, unless the name was reused for quite other idlers.
update raw.idlers
set superseded = case
    when file_id in (
        select overwrites.old_file_id
        from raw.overwrites
        inner join raw.idlers as older on overwrites.old_file_id = older.file_id
        inner join raw.idlers as newer
            on
                overwrites.new_file_id = newer.file_id
                and upper(older.idler_id) = upper(newer.idler_id)
    ) then 'replaced'
end;
