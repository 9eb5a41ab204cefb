<account/>
