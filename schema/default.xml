<vdb name="default">
    <rule action="CR"/>
</vdb>
