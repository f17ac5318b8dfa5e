-- A register saved over is replaced whole, unless the name was reused for quite other conveyors.
update raw.conveyors
set superseded = case
    when file_id in (
        select overwrites.old_file_id
        from raw.overwrites
        inner join raw.conveyors as older on overwrites.old_file_id = older.file_id
        inner join raw.conveyors as newer
            on
                overwrites.new_file_id = newer.file_id
                and upper(older.conveyor_id) = upper(newer.conveyor_id)
    ) then 'replaced'
end;
