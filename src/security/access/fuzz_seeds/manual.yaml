version: 1
exempt: [etl]                 # Users to whom no rule applies.
rules:
  - allow: all                # A database of one's own.
    everyone: true
    databases: home_$user
  - allow: select
    groups: [analysts]
    databases: sales
  - deny: select
    groups: [analysts]
    databases: sales
    tables: customers
    columns: [card, tax_*]
  - filter: region = 'EU' OR owner = current_user()
    groups: [analysts]
    databases: sales
    tables: orders
  - mask: hash
    everyone: true
    except_groups: [support]
    databases: sales
    tables: customers
    columns: email
  - allow: select
    users: [ann]
    paths: /data/exports
