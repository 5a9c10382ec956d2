# Flashes a signed bundle across a fleet: one canary, then batches. The first kiosk that fails its health
# check stops the run, and every kiosk that this run changed is rolled back.
#
#   ansible-playbook -i INVENTORY tools/ansible/flash.yml -e bundle=/path/to/text.gwm
- name: Flash a bundle
  hosts: "{{ kiosks | default('all') }}"
  gather_facts: false
  become: "{{ glyphwire_become | default(true) }}"
  serial:
    - "{{ canaries | default(1) }}"
    - "{{ batch | default('25%') }}"
  vars: &variables
    command: "{{ glyphwire_command | default('/usr/local/bin/glyphwire') }}"
    state: "--state-dir={{ glyphwire_state_dir | default('/var/lib/glyphwire') }}"
    stopped: "{{ ansible_play_hosts_all | map('extract', hostvars) | selectattr('glyphwire_failure', 'defined') | list }}"
  tasks:
    - name: Leave the remaining kiosks alone after a failure
      ansible.builtin.meta: end_host
      when: stopped | length > 0

    - name: Flash and check
      ignore_unreachable: true
      block:
        - name: Note what is active
          ansible.builtin.command:
            argv: ["{{ command }}", status, --json, "{{ state }}"]
          register: before
          changed_when: false
          failed_when: before.rc > 1

        - name: Make a folder for the bundle
          ansible.builtin.tempfile:
            state: directory
          register: scratch
          changed_when: false

        - name: Stop at a kiosk that cannot be reached
          ansible.builtin.fail:
            msg: the kiosk cannot be reached
          when: scratch.path is not defined

        - name: Copy the bundle
          ansible.builtin.copy:
            src: "{{ bundle }}"
            dest: "{{ scratch.path }}/bundle.gwm"
            mode: "0600"
          changed_when: false

        - name: Flash it and wait out its trial
          ansible.builtin.command:
            argv: >-
              {{ [command, 'flash', scratch.path ~ '/bundle.gwm', state, '--confirm']
                 + (['--trust', glyphwire_trust] if glyphwire_trust is defined else [])
                 + (glyphwire_flash_options | default([])) }}
          register: flashed

        - name: Check the kiosk's health
          ansible.builtin.command:
            argv: ["{{ command }}", status, "{{ state }}"]
          register: health
          changed_when: false

        - name: Stop at a kiosk that was lost on the way
          ansible.builtin.fail:
            msg: the kiosk can no longer be reached
          when: flashed.rc is not defined or health.rc is not defined
      rescue:
        - name: Record the failure
          ansible.builtin.set_fact:
            glyphwire_failure: "{{ ansible_failed_result.stderr | default('') or ansible_failed_result.stdout | default('') or ansible_failed_result.msg }}"
      always:
        - name: Remove the copy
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
  tasks:
    - name: Undo this run
      when: stopped | length > 0 and flashed is defined and before.stdout is defined
      ignore_unreachable: true
      block:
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
          when: item.value.active and item.value.active != (before.stdout | from_json).bundles.get(item.key, {}).get('active')

    - name: Report the failure
      ansible.builtin.fail:
        msg: "{{ glyphwire_failure }}"
      when: glyphwire_failure is defined
