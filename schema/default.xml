<vdb name="default"/>
