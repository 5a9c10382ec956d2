# Rolls out a software release, a signed bundle and a config across a fleet, or any of them: one canary, then
# batches. The first kiosk that fails stops the run, and every kiosk that this run changed is rolled back.
#
#   ansible-playbook -i INVENTORY tools/ansible/flash.yml -e release=WHEEL -e bundle=text.gwm -e config=config.toml
- name: Roll out
  hosts: "{{ kiosks | default('all') }}"
  gather_facts: false
  become: "{{ glyphwire_become | default(true) }}"
  serial:
    - "{{ canaries | default(1) }}"
    - "{{ batch | default('25%') }}"
  vars: &variables
    command: "{{ glyphwire_command | default('/usr/local/bin/glyphwire') }}"
    state_dir: "{{ glyphwire_state_dir | default('/var/lib/glyphwire') }}"
    state: "--state-dir={{ state_dir }}"
    stopped: "{{ ansible_play_hosts_all | map('extract', hostvars) | selectattr('glyphwire_failure', 'defined') | list }}"
  environment: &environment
    RUN: "{{ run | default('') }}"
    COMMAND: "{{ command }}"
    STATE: "{{ state_dir }}"
    CONFIG: "{{ glyphwire_config | default('/etc/glyphwire/config.toml') }}"
    PREFIX: "{{ glyphwire_prefix | default('/opt/glyphwire') }}"
    RESTART: "{{ glyphwire_restart | default('systemctl daemon-reload && systemctl restart glyphwire') }}"
  tasks:
    - name: Leave the remaining kiosks alone after a failure
      ansible.builtin.meta: end_host
      when: stopped | length > 0

    - name: Change and check
      ignore_unreachable: true
      block:
        - name: Check that there is something to roll out
          ansible.builtin.assert:
            that: release is defined or bundle is defined or config is defined
            fail_msg: give -e release=WHEEL, -e bundle=FILE or -e config=FILE
            quiet: true

        - name: Note what is active
          ansible.builtin.command:
            argv: ["{{ command }}", status, --json, "{{ state }}"]
          register: before
          changed_when: false
          failed_when: before.rc > 1 or before.stdout == ""

        - name: Make a folder for the files
          ansible.builtin.tempfile:
            state: directory
          register: scratch
          changed_when: false

        - name: Stop at a kiosk that cannot be reached
          ansible.builtin.fail:
            msg: the kiosk cannot be reached
          when: before.rc is not defined or scratch.path is not defined

        - name: Name this run
          ansible.builtin.set_fact:
            run: "{{ now(utc=true, fmt='%Y%m%dT%H%M%S') }}"

        - name: Copy the files
          ansible.builtin.copy:
            # A path is as the operator typed it, not relative to this file. The slash copies a folder's content.
            src: "{{ item.source | expanduser | realpath }}{{ '/' if item.source | expanduser is directory else '' }}"
            dest: "{{ scratch.path }}/{{ item.name }}"
            mode: "0600"
          loop:
            - {name: wheels/, source: "{{ release | default('') }}"}
            - {name: systemd/, source: "{{ playbook_dir ~ '/../../systemd' if release is defined else '' }}"}
            - {name: bundle.gwm, source: "{{ bundle | default('') }}"}
            - {name: config.toml, source: "{{ config | default('') }}"}
          loop_control:
            label: "{{ item.name }}"
          when: item.source != ""
          changed_when: false

        - name: Install the release
          ansible.builtin.script: kiosk.sh release {{ scratch.path | quote }}
          when: release is defined
          register: released

        - name: Flash the bundle and wait out its trial
          ansible.builtin.command:
            argv: >-
              {{ [command, 'flash', scratch.path ~ '/bundle.gwm', state, '--confirm']
                 + (['--trust', glyphwire_trust] if glyphwire_trust is defined else [])
                 + (glyphwire_flash_options | default([])) }}
          when: bundle is defined
          register: flashed

        - name: Install the config
          ansible.builtin.script: kiosk.sh config {{ scratch.path | quote }}/config.toml
          when: config is defined
          register: configured
          changed_when: "'changed' in configured.stdout | default('')"

        - name: Watch the kiosk's health
          ansible.builtin.script: kiosk.sh watch {{ watch_seconds | default(30) | int if release is defined or configured is changed else 0 }}
          register: health
          changed_when: false

        - name: Stop at a kiosk that was lost on the way
          ansible.builtin.fail:
            msg: the kiosk can no longer be reached
          when: "[released, flashed, configured, health] | select('unreachable') | list | length > 0"
      rescue:
        - name: Record the failure
          ansible.builtin.set_fact:
            glyphwire_failure: "{{ ansible_failed_result.stderr | default('') or ansible_failed_result.stdout | default('') or ansible_failed_result.results | default([]) | select('failed') | map(attribute='msg') | join or ansible_failed_result.msg }}"
      always:
        - name: Remove the copies
          ansible.builtin.file:
            path: "{{ scratch.path }}"
            state: absent
          when: scratch.path is defined
          changed_when: false

- name: Roll back after a failure
  hosts: "{{ kiosks | default('all') }}"
  gather_facts: false
  become: "{{ glyphwire_become | default(true) }}"
  vars: *variables
  environment: *environment
  tasks:
    - name: Undo this run
      when: stopped | length > 0 and run is defined
      ignore_unreachable: true
      block:
        # First, since the steps below need software that works.
        - name: Put back the config and the software
          ansible.builtin.script: kiosk.sh undo
          register: undone
          changed_when: "'changed' in undone.stdout | default('')"

        - name: See what is active now
          ansible.builtin.command:
            argv: ["{{ command }}", status, --json, "{{ state }}"]
          register: after
          changed_when: false
          failed_when: after.rc > 1

        # A kiosk that refused the bundle, or reverted it by itself, is already where it was.
        - name: Roll back each bundle that changed
          ansible.builtin.command:
            argv: ["{{ command }}", rollback, "{{ item.key }}", "{{ state }}"]
          loop: "{{ (after.stdout | default('{\"bundles\": {}}') | from_json).bundles | dict2items }}"
          loop_control:
            label: "{{ item.key }}"
          when:
            - bundle is defined and item.value.active is mapping
            - item.value.active != (before.stdout | from_json).bundles.get(item.key, {}).get('active')
      always:
        - name: Start what was put back
          ansible.builtin.script: kiosk.sh restart
          when: undone is defined and undone is changed

    - name: Report the failure
      ansible.builtin.fail:
        msg: "{{ glyphwire_failure }}"
      when: glyphwire_failure is defined
